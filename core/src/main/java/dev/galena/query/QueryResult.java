package dev.galena.query;

import dev.galena.sql.Field;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A whole answer. A value is null, a {@code Boolean}, {@code Number}, {@code String}, {@code byte[]}, {@code UUID},
 * {@code java.time} value, or a {@code List} or {@code Map} of those. An infinite date is the text {@code infinity}.
 *
 * @param fromMemory whether it was computed from cuboids in memory, as most queries are when serving
 */
public record QueryResult(
        List<Field> columns, List<List<@Nullable Object>> rows, QueryPlan plan, Duration elapsed, boolean fromMemory) {
    public Route route() {
        return plan.route();
    }
}
