package dev.galena.lifecycle;

import dev.galena.sql.Field;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What publishing did. Partitions are named by their folders, such as {@code dt=2024-01-31}.
 *
 * @param columns those in the files, which leave out the partition columns
 * @param leftOut the measures that cannot be summed, if none were named
 * @param unchanged how many partitions were already up to date
 */
public record PublishReport(
        String target,
        List<Field> columns,
        List<String> leftOut,
        List<String> written,
        List<String> removed,
        int unchanged) {
    /** What this run and a later one did together. */
    public PublishReport followedBy(PublishReport next) {
        List<String> allWritten = union(written, next.written, next.removed);
        return new PublishReport(
                target,
                next.columns,
                next.leftOut,
                allWritten,
                union(removed, next.removed, next.written),
                next.unchanged + next.written.size() - allWritten.size());
    }

    private static List<String> union(List<String> earlier, List<String> later, List<String> undone) {
        Set<String> all = new TreeSet<>(earlier);
        undone.forEach(all::remove);
        all.addAll(later);
        return List.copyOf(all);
    }
}
