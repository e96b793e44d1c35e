package dev.galena.source;

import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.sql.Digests;
import java.util.List;
import java.util.stream.IntStream;

/** A union salts each member's digests with its place, because the same bytes may mean other rows in another member. */
public final class UnionDigests {
    private UnionDigests() {}

    static long salt(int place) {
        return Digests.of(List.of("member", String.valueOf(place)));
    }

    /** What a table may multiply the digest of a file's rows by: one factor for each table of files behind it. */
    public static List<Long> factors(Model model, String table) {
        if (!(model.table(table).orElseThrow().origin() instanceof TableDefinition.Union union)) {
            return List.of(1L);
        }
        return IntStream.range(0, union.members().size())
                .boxed()
                .flatMap(place -> factors(model, union.members().get(place)).stream()
                        .map(inner -> FileContribution.salt(inner, salt(place))))
                .toList();
    }
}
