package dev.galena.segment;

import java.util.List;

/** Decides which of a growing list of files to merge, so that the list stays short and each row is rewritten seldom. */
final class SizeTiers {
    private SizeTiers() {}

    /**
     * How many of the newest files are of similar size: each is at most twice as large as all the newer ones together.
     *
     * @param sizes oldest first
     */
    static int newestTier(List<Long> sizes) {
        int count = 0;
        long total = 0;
        for (int i = sizes.size() - 1; i >= 0 && (count == 0 || sizes.get(i) <= 2 * total); i--) {
            total += sizes.get(i);
            count++;
        }
        return count;
    }
}
