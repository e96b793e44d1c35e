package dev.galena.cuboid;

/**
 * A histogram of how often the groups in a sample occur. From it follows an estimate of the groups in any number of
 * rows.
 */
final class GroupFrequencies {
    /** Counts stop here. A group that occurs this often is all but certain to be in any number of rows that matters. */
    private static final int MAX_COUNT = 32;

    private static final int COUNT_MASK = 2 * MAX_COUNT - 1;

    private final int sampleRows;
    private final int[] groupsByCount = new int[MAX_COUNT + 1];

    /** Counts the hash of each row's group. A hash of 0 is a row that is in no group. */
    GroupFrequencies(long[] hashes) {
        sampleRows = hashes.length;
        // A search runs this thousands of times, so the hash table is compact. A slot is one int, with a hash's high
        // bits and its count in the low bits.
        int[] slots = new int[Integer.highestOneBit(Math.max(1, hashes.length)) * 4];
        for (long hash : hashes) {
            if (hash == 0) {
                continue;
            }
            int group = (int) (hash >>> Integer.SIZE) & ~COUNT_MASK;
            int slot = (int) hash & (slots.length - 1);
            while (slots[slot] != 0 && (slots[slot] & ~COUNT_MASK) != group) {
                slot = (slot + 1) & (slots.length - 1);
            }
            int count = slots[slot] & COUNT_MASK;
            if (count < MAX_COUNT) {
                slots[slot] = group | (count + 1);
                groupsByCount[count]--;
                groupsByCount[count + 1]++;
            }
        }
    }

    /** The estimated number of distinct groups in so many rows. */
    double groupsIn(double rows) {
        double share = rows / Math.max(1, sampleRows);
        double missed = Math.max(0, 1 - share);
        double groups = 0;
        double missedEveryTime = 1;
        for (int times = 1; times <= MAX_COUNT; times++) {
            missedEveryTime *= missed;
            groups += groupsByCount[times] * (1 - missedEveryTime);
        }
        return Math.min(rows, share <= 1 ? groups : groups + unseenGroups(share - 1));
    }

    /**
     * The new groups that so many more samples of the same size would bring. If the groups' rates follow a gamma
     * distribution, new ones appear at the rate {@code once * (1 + skew * t) ^ -(decay / skew)} after t samples. That
     * covers both equally likely groups (skew 0), which run out, and a power law (skew 1), which never does. The
     * numbers of groups seen once, twice and three times determine the parameters.
     */
    private double unseenGroups(double samples) {
        double once = groupsByCount[1];
        double twice = groupsByCount[2];
        if (twice == 0) {
            return once * Math.min(samples, once * once / 2);
        }
        if (once == 0) {
            return 0;
        }
        double decay = 2 * twice / once;
        // Subtract one standard error, so that chance is not mistaken for skew.
        double thrice = groupsByCount[3] - Math.sqrt(groupsByCount[3]);
        double skew = Math.max(1e-9, Math.min(1, 3 * thrice / twice - decay));
        double logarithm = Math.log1p(skew * samples) / skew;
        double slope = skew - decay;
        return once * (Math.abs(slope) < 1e-12 ? logarithm : Math.expm1(slope * logarithm) / slope);
    }
}
