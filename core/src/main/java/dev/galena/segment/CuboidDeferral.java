package dev.galena.segment;

import dev.galena.engine.Session;
import dev.galena.measure.StoredColumn;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Decides which cuboids of a young period are not worth a file before it is merged. A query reads the smallest written
 * parent of such a cuboid instead.
 */
final class CuboidDeferral {
    /** A query reads this many rows about as fast as it opens a file. */
    private static final long SMALL_PARENT_ROWS = 10_000;

    /** A cuboid must have this many times fewer rows than its parent. Larger ones are the slowest to write, and gain least. */
    private static final int MIN_REDUCTION = 5;

    /** A period whose base cuboid has fewer rows is quick to build in full. */
    private static final long MIN_BASE_ROWS = 20_000;

    /** A cuboid that may be deferred, and the rows of its smallest written parent. */
    record Candidate(Set<String> columns, long parentRows) {}

    private CuboidDeferral() {}

    /** The columns of each candidate that should not be written. Their sizes are estimated in one pass over the base. */
    static List<Set<String>> choose(Session session, BuildTask.Parent base, List<Candidate> candidates) {
        List<Set<String>> deferred = new ArrayList<>();
        if (base.count() < MIN_BASE_ROWS) {
            return deferred;
        }
        List<Candidate> undecided = new ArrayList<>();
        for (Candidate candidate : candidates) {
            if (candidate.parentRows() <= SMALL_PARENT_ROWS) {
                deferred.add(candidate.columns());
            } else {
                undecided.add(candidate);
            }
        }
        if (!undecided.isEmpty()) {
            String estimates = "SELECT unnest([" + Sql.list(undecided, CuboidDeferral::estimatedRows) + "]) FROM ";
            List<Long> rows = session.list(session.declare(base.from().map(estimates::concat)), row -> row.getLong(1));
            for (int i = 0; i < undecided.size(); i++) {
                if (rows.get(i) * MIN_REDUCTION > undecided.get(i).parentRows()) {
                    deferred.add(undecided.get(i).columns());
                }
            }
        }
        return deferred;
    }

    private static String estimatedRows(Candidate candidate) {
        List<String> keys =
                candidate.columns().stream().filter(StoredColumn::isKey).toList();
        return "approx_count_distinct(hash(" + String.join(", ", keys) + "))";
    }
}
