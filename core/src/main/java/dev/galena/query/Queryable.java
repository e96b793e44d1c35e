package dev.galena.query;

import dev.galena.model.Cube;
import dev.galena.model.CubeDefinition;
import dev.galena.model.TableDefinition;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A name that SQL can select from: a table, or a cube's view.
 *
 * @param fault the error that prevents reading it now; it then has no columns and no measures
 * @param columnDescriptions by the names in {@code columns}. Only a cube's dimensions have them.
 * @param measures what {@code measure(name)} offers on a cube's view, in the model's order
 */
public record Queryable(
        String name,
        boolean cube,
        List<Field> columns,
        Optional<GalenaException> fault,
        Optional<String> description,
        Map<String, String> columnDescriptions,
        List<Measure> measures) {

    /**
     * A measure, as people are shown it.
     *
     * @param summary its SQL, or text such as {@code gmv, shift 1y}
     * @param computed whether it is computed from other measures when a query runs, and so is not stored
     */
    public record Measure(
            String name,
            String summary,
            boolean computed,
            Optional<CubeDefinition.MeasureFormat> format,
            Optional<String> description) {
        public static Measure of(CubeDefinition.MeasureEntry entry, boolean computed) {
            return new Measure(entry.name(), entry.summary(), computed, entry.format(), entry.description());
        }
    }

    public static Queryable ofTable(TableDefinition table, List<Field> columns) {
        return new Queryable(table.name(), false, columns, Optional.empty(), table.description(), Map.of(), List.of());
    }

    public static Queryable ofCube(Cube cube, List<Field> columns, Predicate<String> isMeasureVisible) {
        Map<String, String> descriptions = new HashMap<>();
        for (Field column : columns) {
            // The view may spell a name as the source does, and the model otherwise.
            cube.descriptions().forEach((dimension, description) -> {
                if (Sql.sameName(dimension, column.name())) {
                    descriptions.put(column.name(), description);
                }
            });
        }
        List<CubeDefinition.MeasureEntry> metrics =
                cube.metrics().stream().map(Cube.Metric::entry).toList();
        return new Queryable(
                cube.name(),
                true,
                columns,
                Optional.empty(),
                cube.definition().description(),
                Map.copyOf(descriptions),
                cube.definition().measures().stream()
                        .filter(entry -> isMeasureVisible.test(entry.name()))
                        .map(entry -> Measure.of(entry, metrics.contains(entry)))
                        .toList());
    }

    public static Queryable unreadable(String name, boolean cube, Optional<String> description, GalenaException fault) {
        return new Queryable(name, cube, List.of(), Optional.of(fault), description, Map.of(), List.of());
    }

    public Optional<String> descriptionOf(Field column) {
        return Optional.ofNullable(columnDescriptions.get(column.name()));
    }
}
