package dev.galena.source.union;

import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.source.Connector;
import dev.galena.source.FileContribution;
import dev.galena.source.ListedTable;
import dev.galena.source.SourceContext;
import dev.galena.source.TableLocations;
import dev.galena.source.TableRows;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the tables that are a {@code union} of other tables, which may be of any kind. */
public final class UnionConnector implements Connector {
    @Override
    public boolean supports(TableDefinition table) {
        return table.origin() instanceof TableDefinition.Union;
    }

    @Override
    public Session open(SourceContext context) {
        return table -> new Lister() {
            private @Nullable UnionRows latest;

            @Override
            public TableRows list(List<ListedTable> members) {
                if (latest == null || !latest.members().equals(members)) {
                    latest = new UnionRows(context.engine(), table, members);
                }
                return latest;
            }
        };
    }

    @Override
    public Predicate<String> locations(Model model, TableDefinition table) {
        return table.origin().members().stream()
                .map(member -> TableLocations.includedIn(model, member))
                .reduce(location -> false, Predicate::or);
    }

    @Override
    public boolean overlaps(Model model, TableDefinition table, TableDefinition other) {
        return table.origin().members().stream()
                .anyMatch(member -> TableLocations.overlap(model, member, other.name()));
    }

    @Override
    public List<Long> digestFactors(Model model, TableDefinition table) {
        List<String> members = table.origin().members();
        return IntStream.range(0, members.size())
                .boxed()
                .flatMap(position -> TableLocations.digestFactors(model, members.get(position)).stream()
                        .map(factor -> FileContribution.salt(factor, UnionRows.salt(position))))
                .toList();
    }
}
