package dev.galena.segment;

import dev.galena.engine.SqlWithFiles;
import dev.galena.measure.GlobalDictionary;
import dev.galena.measure.Measure;
import dev.galena.measure.SketchMeasure;
import dev.galena.measure.StoredColumn;
import dev.galena.model.TimeAxis;
import dev.galena.snapshot.CuboidLayout;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Writes the SQL that turns joined rows into states. It has three steps: project the rows, number the values of exact
 * distinct counts, and group. A build runs them one by one, and a query nests them.
 */
public final class AggregationSql {
    private final Dialect dialect;
    private final TimeAxis time;
    private final List<CuboidLayout.Key> keys;
    private final List<Measure> measures;
    private final List<GlobalDictionary> dictionaries;
    private final Map<Expression, String> inputs = new LinkedHashMap<>();

    public AggregationSql(Dialect dialect, TimeAxis time, List<CuboidLayout.Key> keys, Collection<Measure> measures) {
        this.dialect = dialect;
        this.time = time;
        this.keys = keys;
        this.measures = List.copyOf(measures);
        dictionaries = measures.stream()
                .flatMap(measure -> dictionaryOf(measure).stream())
                .distinct()
                .toList();
        keys.forEach(key -> input(key.dimension().expression()));
        measures.forEach(measure -> input(measure.input()));
        for (GlobalDictionary dictionary : dictionaries) {
            input(dictionary.key());
            input(dictionary.directNumber());
        }
    }

    private static Optional<GlobalDictionary> dictionaryOf(Measure measure) {
        return measure instanceof SketchMeasure sketch ? sketch.dictionary() : Optional.empty();
    }

    /**
     * The column of the projected rows that holds a canonical expression. It adds the column if it is new, so call it
     * before {@link #project}.
     */
    public String input(Expression expression) {
        return expression.columns().isEmpty()
                ? dialect.print(expression)
                : inputs.computeIfAbsent(expression, key -> "input" + inputs.size());
    }

    public List<GlobalDictionary> dictionaries() {
        return dictionaries;
    }

    /** Selects the inputs from a FROM clause. */
    public String project(String from) {
        String list = inputs.isEmpty()
                ? "1"
                : Sql.list(inputs.entrySet(), input -> dialect.print(input.getKey()) + " AS " + input.getValue());
        return "SELECT " + list + " FROM " + from;
    }

    /** Numbers a dictionary's values in the projected rows. The result must be available as {@link #numbersTable}. */
    public SqlWithFiles number(GlobalDictionary dictionary, String rows, List<Path> files, long size) {
        return dictionary.numberingQuery(input(dictionary.key()), rows, files, size);
    }

    public static String numbersTable(GlobalDictionary dictionary) {
        return "galena_numbers_" + dictionary.id();
    }

    /**
     * Groups the projected rows into stored columns.
     *
     * @param withPeriod whether to add the period, for which the first key must be that of time
     */
    public String group(String rows, boolean withPeriod) {
        return withPeriod ? groupWithPeriod(rows, UnaryOperator.identity()) : group(rows);
    }

    /**
     * Groups the projected rows, and adds their period.
     *
     * @param storedPeriod turns SQL for the period of a group's time into SQL for the period to store it under
     */
    public String groupWithPeriod(String rows, UnaryOperator<String> storedPeriod) {
        Expression period =
                time.periodOf(new Expression.Column(keys.get(0).column().name()));
        return "SELECT " + storedPeriod.apply(dialect.print(period)) + " AS " + StoredColumn.PERIOD.name()
                + ", * FROM (" + group(rows) + ")";
    }

    private String group(String rows) {
        List<String> columns = new ArrayList<>();
        keys.forEach(key -> columns.add(
                input(key.dimension().expression()) + " AS " + key.column().name()));
        for (Measure measure : measures) {
            List<String> states = measure.build(value(measure));
            for (int i = 0; i < states.size(); i++) {
                StoredColumn column = measure.columns().get(i);
                columns.add(Sql.cast(states.get(i), column.type()) + " AS " + column.name());
            }
        }
        StringBuilder from = new StringBuilder(rows);
        for (GlobalDictionary dictionary : dictionaries) {
            String numbers = numbersTable(dictionary);
            from.append(" LEFT JOIN " + numbers + " ON " + numbers + ".value = " + input(dictionary.key()));
        }
        return "SELECT " + String.join(", ", columns) + " FROM " + from
                + (keys.isEmpty()
                        ? " HAVING count(*) > 0"
                        : " GROUP BY "
                                + Sql.list(
                                        IntStream.rangeClosed(1, keys.size())
                                                .boxed()
                                                .toList(),
                                        String::valueOf));
    }

    private String value(Measure measure) {
        String input = input(measure.input());
        return dictionaryOf(measure)
                .map(dictionary -> "CASE WHEN " + input + " THEN coalesce(" + input(dictionary.directNumber()) + ", "
                        + numbersTable(dictionary) + ".number) END")
                .orElse(input);
    }
}
