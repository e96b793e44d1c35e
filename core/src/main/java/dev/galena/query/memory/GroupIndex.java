package dev.galena.query.memory;

import java.util.Arrays;

/**
 * Assigns each group a slot, from 0 in order of appearance. A group's key is its dictionary codes, combined as the
 * digits of a mixed-radix number.
 */
final class GroupIndex {
    private static final int MAX_DIRECT_KEYS = 1 << 14;

    private final boolean direct;
    /**
     * Each entry is a slot plus one, or 0 if free. It is indexed directly by key if there are few keys, and is
     * otherwise a hash table.
     */
    private int[] table;

    private long[] keys = new long[16];
    private int count;

    GroupIndex(long possibleKeys) {
        direct = possibleKeys <= MAX_DIRECT_KEYS;
        table = new int[direct ? (int) possibleKeys : 1024];
    }

    int count() {
        return count;
    }

    long key(int slot) {
        return keys[slot];
    }

    int slot(long key) {
        int index = direct ? (int) key : find(key);
        int known = table[index];
        return known > 0 ? known - 1 : add(key, index);
    }

    /** A new slot, even for a key that has one. An index takes either this or {@link #slot}. */
    int newSlot(long key) {
        if (count == keys.length) {
            keys = Arrays.copyOf(keys, count * 2);
        }
        keys[count] = key;
        return count++;
    }

    private int find(long key) {
        int mask = table.length - 1;
        int index = (int) ((key * 0x9E3779B97F4A7C15L) >>> 32) & mask;
        while (table[index] != 0 && keys[table[index] - 1] != key) {
            index = (index + 1) & mask;
        }
        return index;
    }

    private int add(long key, int index) {
        table[index] = newSlot(key) + 1;
        if (!direct && count * 2 > table.length) {
            table = new int[table.length * 4];
            for (int slot = 0; slot < count; slot++) {
                table[find(keys[slot])] = slot + 1;
            }
        }
        return count - 1;
    }
}
