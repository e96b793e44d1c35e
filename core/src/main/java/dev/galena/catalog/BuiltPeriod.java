package dev.galena.catalog;

import dev.galena.source.PeriodFingerprint;
import java.util.Map;
import java.util.Set;

/**
 * What a period was built from, and what it came to.
 *
 * @param build names the build that read it, and stays the same through merges
 * @param joins by join id
 * @param totals the value of each measure over the whole period, as text; absent if NULL
 */
public record BuiltPeriod(
        String build, PeriodFingerprint facts, Map<String, JoinInput> joins, Map<String, String> totals) {
    /**
     * The joined table as it was read.
     *
     * @param snapshot the content hashes of its files, for a snapshot join alone
     */
    public record JoinInput(String version, Set<String> snapshot) {}
}
