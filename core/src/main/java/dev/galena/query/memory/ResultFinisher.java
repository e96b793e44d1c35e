package dev.galena.query.memory;

import dev.galena.engine.Cancellation;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the groups of a scan in memory into a statement's rows. */
interface ResultFinisher {
    /** The first rows. Absent if the files would be quicker, or if the rows are too many to hold at once. */
    Optional<List<List<@Nullable Object>>> rows(InMemoryAggregator scan, long maxRows, Cancellation cancellation);
}
