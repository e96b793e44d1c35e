package dev.galena.catalog;

import dev.galena.source.PeriodFingerprint;
import java.util.Map;
import java.util.Set;

/**
 * The inputs from which a period was built, and its totals.
 *
 * @param build the id of the build that read its source. Merges and appends keep it.
 * @param facts the fingerprint of its fact rows
 * @param joins the version of each joined table, by join id
 * @param totals the value of each measure over the whole period, as text; absent if NULL
 */
public record BuiltPeriod(
        String build, PeriodFingerprint facts, Map<String, JoinInput> joins, Map<String, String> totals) {
    /**
     * The version of a joined table that the build read.
     *
     * @param snapshot for a snapshot join, the content hashes of the partition's files; else empty
     */
    public record JoinInput(String version, Set<String> snapshot) {}

    /**
     * This record once the period's gained files have been read. It keeps the id of the build and the revision of the
     * readers, because whatever is wrong with the older layers stays wrong.
     *
     * @param read the record that a whole build would have now
     */
    public BuiltPeriod afterAppend(BuiltPeriod read, Map<String, String> newTotals) {
        PeriodFingerprint all = new PeriodFingerprint(read.facts.slices(), read.facts.points(), facts.revision());
        return new BuiltPeriod(build, all, read.joins, newTotals);
    }
}
