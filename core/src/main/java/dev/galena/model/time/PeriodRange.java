package dev.galena.model.time;

import java.io.Serializable;

/** The periods from one up to, but not including, another. {@link Timeline} numbers them. */
public record PeriodRange(int from, int to) implements Serializable {
    public PeriodRange {
        if (from >= to) {
            throw new IllegalArgumentException("Empty range [" + from + ", " + to + ")");
        }
    }

    public static PeriodRange of(int period) {
        return new PeriodRange(period, period + 1);
    }

    public int size() {
        return to - from;
    }

    public boolean contains(int period) {
        return from <= period && period < to;
    }

    public boolean contains(PeriodRange other) {
        return from <= other.from && other.to <= to;
    }

    public boolean overlaps(PeriodRange other) {
        return from < other.to && other.from < to;
    }

    /** The smallest range that holds both. */
    public PeriodRange span(PeriodRange other) {
        return new PeriodRange(Math.min(from, other.from), Math.max(to, other.to));
    }
}
