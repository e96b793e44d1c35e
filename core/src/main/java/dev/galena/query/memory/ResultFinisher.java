package dev.galena.query.memory;

import dev.galena.engine.Cancellation;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the groups that were aggregated in memory into a statement's result rows. */
interface ResultFinisher {
    /**
     * The first {@code maxRows} rows. Empty if running on the files would be faster, or if the rows are too many to
     * hold at once.
     */
    Optional<List<List<@Nullable Object>>> rows(InMemoryAggregator aggregator, long maxRows, Cancellation cancellation);
}
