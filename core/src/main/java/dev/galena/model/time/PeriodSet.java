package dev.galena.model.time;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.galena.sql.Sql;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A set of periods, held as sorted ranges that neither touch nor overlap. */
public record PeriodSet(@JsonValue List<PeriodRange> ranges) implements Serializable {
    public static final PeriodSet EMPTY = new PeriodSet(List.of());
    public static final PeriodSet ALL = of(new PeriodRange(Timeline.FIRST_UNDATED, Integer.MAX_VALUE));
    public static final PeriodSet UNDATED = of(new PeriodRange(Timeline.FIRST_UNDATED, Timeline.UNDATED + 1));

    private static final int MAX_LISTED_RANGES = 4;
    private static final int MAX_LISTED_PERIODS = 1_000;

    /** The longest range or gap that {@link #sqlContains} encodes in a bit string. */
    private static final int MAX_BIT_RUN = 10_000;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public PeriodSet {
        List<PeriodRange> sorted = new ArrayList<>(ranges);
        sorted.sort(Comparator.comparingInt(PeriodRange::from));
        List<PeriodRange> joined = new ArrayList<>();
        for (PeriodRange range : sorted) {
            int last = joined.size() - 1;
            if (last >= 0 && range.from() <= joined.get(last).to()) {
                joined.set(last, joined.get(last).span(range));
            } else {
                joined.add(range);
            }
        }
        ranges = List.copyOf(joined);
    }

    public static PeriodSet of(PeriodRange range) {
        return new PeriodSet(List.of(range));
    }

    public static PeriodSet of(Collection<Integer> periods) {
        return new PeriodSet(periods.stream().map(PeriodRange::of).toList());
    }

    public static PeriodSet unionOf(Stream<PeriodSet> sets) {
        return new PeriodSet(sets.flatMap(set -> set.ranges.stream()).toList());
    }

    public boolean isEmpty() {
        return ranges.isEmpty();
    }

    public long size() {
        return ranges.stream()
                .mapToLong(range -> (long) range.to() - range.from())
                .sum();
    }

    public boolean contains(int period) {
        int index = firstEndingAfter(period);
        return index < ranges.size() && ranges.get(index).contains(period);
    }

    public boolean containsAll(PeriodSet other) {
        for (PeriodRange range : other.ranges) {
            int index = firstEndingAfter(range.from());
            if (index == ranges.size() || !ranges.get(index).contains(range)) {
                return false;
            }
        }
        return true;
    }

    public boolean overlaps(PeriodRange range) {
        int index = firstEndingAfter(range.from());
        return index < ranges.size() && ranges.get(index).overlaps(range);
    }

    public boolean overlaps(PeriodSet other) {
        return !intersect(other).isEmpty();
    }

    public PeriodSet union(PeriodSet other) {
        return unionOf(Stream.of(this, other));
    }

    public PeriodSet intersect(PeriodRange range) {
        return intersect(of(range));
    }

    public PeriodSet intersect(PeriodSet other) {
        if (other.ranges.size() > ranges.size()) {
            return other.intersect(this);
        }
        List<PeriodRange> common = new ArrayList<>();
        for (PeriodRange theirs : other.ranges) {
            for (int i = firstEndingAfter(theirs.from());
                    i < ranges.size() && ranges.get(i).from() < theirs.to();
                    i++) {
                PeriodRange ours = ranges.get(i);
                common.add(new PeriodRange(Math.max(ours.from(), theirs.from()), Math.min(ours.to(), theirs.to())));
            }
        }
        return new PeriodSet(common);
    }

    public PeriodSet minus(PeriodSet other) {
        if (other.isEmpty()) {
            return this;
        }
        List<PeriodRange> outside = new ArrayList<>();
        int start = Integer.MIN_VALUE;
        for (PeriodRange range : other.ranges) {
            outside.add(new PeriodRange(start, range.from()));
            start = range.to();
        }
        if (start < Integer.MAX_VALUE) {
            outside.add(new PeriodRange(start, Integer.MAX_VALUE));
        }
        return new PeriodSet(outside).intersect(this);
    }

    /** The smallest range that holds the set, which must not be empty. */
    public PeriodRange span() {
        return ranges.get(0).span(ranges.get(ranges.size() - 1));
    }

    /**
     * Each period in order. Use it only on sets of periods that hold data: a set such as {@link #ALL} is too large to
     * list.
     */
    public List<Integer> periods() {
        return ranges.stream()
                .flatMap(range -> IntStream.range(range.from(), range.to()).boxed())
                .toList();
    }

    /**
     * A condition that is true when an SQL expression gives a period of this set. It repeats the expression only a few
     * times, however many ranges there are: DuckDB would plan and compute each copy.
     */
    public String sqlContains(String period) {
        if (ranges.isEmpty()) {
            return "false";
        }
        if (ranges.size() > MAX_LISTED_RANGES && size() <= MAX_LISTED_PERIODS) {
            return period + " IN (" + Sql.list(periods(), String::valueOf) + ")";
        }
        List<String> tests = new ArrayList<>();
        int first = 0;
        for (int next = 1; next <= ranges.size(); next++) {
            if (next == ranges.size()
                    || (long) ranges.get(next).to() - ranges.get(next - 1).from() > MAX_BIT_RUN) {
                List<PeriodRange> near = ranges.subList(first, next);
                if (near.size() > MAX_LISTED_RANGES) {
                    tests.add(sqlBitTest(period, new PeriodSet(near)));
                } else {
                    near.forEach(range -> tests.add(sqlBetween(period, range)));
                }
                first = next;
            }
        }
        return "(" + String.join(" OR ", tests) + ")";
    }

    private static String sqlBetween(String period, PeriodRange range) {
        return period + " BETWEEN " + range.from() + " AND " + (range.to() - 1);
    }

    /** Looks the period up in a string with a bit for each period of the set's span. */
    private static String sqlBitTest(String period, PeriodSet set) {
        PeriodRange span = set.span();
        char[] bits = "0".repeat(span.size()).toCharArray();
        set.ranges.forEach(range -> Arrays.fill(bits, range.from() - span.from(), range.to() - span.from(), '1'));
        return "CASE WHEN " + sqlBetween(period, span) + " THEN get_bit(CAST('" + new String(bits) + "' AS BIT), CAST("
                + period + " - (" + span.from() + ") AS INTEGER)) = 1 ELSE false END";
    }

    private int firstEndingAfter(int period) {
        int low = 0;
        int high = ranges.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (ranges.get(middle).to() > period) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
