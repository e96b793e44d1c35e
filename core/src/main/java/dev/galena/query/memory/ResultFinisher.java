package dev.galena.query.memory;

import dev.galena.engine.Cancellation;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns the groups of a statement's blocks into its result. */
sealed interface ResultFinisher permits JavaFinisher, SqlFinisher {
    /**
     * Absent if the result is too large to hold, so that the statement must run on the files.
     *
     * @param repeated whether the same finisher is likely to run again
     */
    Optional<List<List<@Nullable Object>>> rows(
            List<Groups> blocks, long maxRows, boolean repeated, Cancellation cancellation);
}
