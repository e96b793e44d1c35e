package dev.galena.init;

import dev.galena.model.time.Grain;
import java.util.List;
import java.util.Optional;

/**
 * The time column that was found for a table.
 *
 * @param inputs the column that holds it, or those from which it is computed
 * @param template how it is computed, with {@code %s} for each input
 * @param format the pattern, if the time is written as text or as an integer
 */
record DetectedTime(List<ColumnProfile> inputs, Optional<String> template, Optional<String> format, Grain grain) {
    static DetectedTime of(ColumnProfile column) {
        return new DetectedTime(List.of(column), Optional.empty(), Optional.empty(), Grain.DAY);
    }

    static DetectedTime computed(String template, Grain grain, ColumnProfile... inputs) {
        return new DetectedTime(List.of(inputs), Optional.of(template), Optional.empty(), grain);
    }

    boolean isFromDateParts() {
        return template.filter(sql -> sql.startsWith("make_date")).isPresent();
    }

    DetectedTime withGrain(Grain other) {
        return new DetectedTime(inputs, template, format, other);
    }
}
