package dev.galena.catalog;

import dev.galena.source.PeriodFingerprint;
import java.util.Map;
import java.util.Set;

/**
 * The inputs from which a period was built, and its totals.
 *
 * @param build the id of the build that read its source. Merges keep it.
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
}
