package dev.galena.simulation;

/** A three-valued boolean. It is {@code MAYBE} where the rules let Galena decide either way. */
enum TriState {
    NO,
    MAYBE,
    YES;

    static TriState of(boolean certain) {
        return certain ? YES : NO;
    }

    static TriState of(boolean certain, boolean possible) {
        return certain ? YES : possible ? MAYBE : NO;
    }

    TriState or(TriState other) {
        return compareTo(other) >= 0 ? this : other;
    }

    TriState and(TriState other) {
        return compareTo(other) <= 0 ? this : other;
    }

    TriState not() {
        return values()[YES.ordinal() - ordinal()];
    }

    boolean isCertain() {
        return this == YES;
    }

    boolean isPossible() {
        return this != NO;
    }
}
