package dev.galena.init;

import dev.galena.engine.Session;
import dev.galena.model.time.Grain;
import dev.galena.model.yaml.YamlQuoting;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The cube over a star, and its entry in the model. */
final class CubeDraft {
    private final String name;
    private final StarDraft star;
    private final Optional<DetectedTime> time;
    private final IdentifierQuoter identifierQuoter;
    private final UniqueNames names = new UniqueNames();
    private final String timeColumn;
    private final DimensionChooser dimensionChooser;
    private final Map<String, String> measures;

    CubeDraft(
            String name,
            StarDraft star,
            Optional<DetectedTime> time,
            IdentifierQuoter identifierQuoter,
            Session session) {
        this.name = name;
        this.star = star;
        this.time = time;
        this.identifierQuoter = identifierQuoter;
        star.fact().table().schema().names().forEach(names::claim);
        timeColumn = time.map(this::addTimeColumn).orElseGet(this::addUndatedColumn);
        List<ColumnProfile> inputs = time.map(DetectedTime::inputs).orElse(List.of());
        dimensionChooser = new DimensionChooser(star, identifierQuoter, names);
        dimensionChooser.choose(session, inputs, time.map(this::period).orElse("0"));
        measures = MeasureChooser.choose(
                star, identifierQuoter, names, column -> inputs.contains(column) || dimensionChooser.has(column));
    }

    private String addTimeColumn(DetectedTime found) {
        if (found.template().isEmpty()) {
            return found.inputs().get(0).name();
        }
        TableDraft table = star.fact().draft();
        if (found.isAssembled()) {
            found.inputs().stream()
                    .filter(part -> !part.type().isInteger())
                    .forEach(part -> table.declare(part.name(), SqlType.INTEGER, "part of a date"));
        }
        String column = newColumn(found.template().get().startsWith("to_timestamp") ? "_time" : "_date");
        table.compute(
                column,
                found.template()
                        .get()
                        .formatted(found.inputs().stream()
                                .map(input -> identifierQuoter.name(input.name()))
                                .toArray()));
        return column;
    }

    /** A cube needs a time that comes from its rows. One that is always NULL puts them all in the undated period. */
    private String addUndatedColumn() {
        String column = names.claim("no_date");
        String any = identifierQuoter.name(star.fact().columns().get(0).name());
        star.fact().draft().compute(column, "CASE WHEN " + any + " IS NULL THEN CAST(NULL AS DATE) END");
        return column;
    }

    private String newColumn(String suffix) {
        return names.claim(UniqueNames.entity(star.fact().name()) + suffix);
    }

    private String period(DetectedTime found) {
        Object[] inputs = found.inputs().stream()
                .map(input -> identifierQuoter.name(star.alias(), input))
                .map(input -> found.isAssembled() ? "TRY_CAST(" + input + " AS BIGINT)" : input)
                .toArray();
        String value = found.template().orElse("%s").formatted(inputs);
        return found.format().isPresent()
                ? value
                : "date_trunc(" + Sql.text(found.grain().word()) + ", " + value + ")";
    }

    /** Numbers that are neither summed nor grouped by, since they may as well be codes. */
    List<String> unexplained() {
        return star.fact().columns().stream()
                .filter(column -> column.isWhole()
                        && column.role() == ColumnRole.UNKNOWN
                        && !dimensionChooser.has(column)
                        && !star.isReference(column)
                        && time.filter(found -> found.inputs().contains(column)).isEmpty())
                .map(ColumnProfile::name)
                .toList();
    }

    void write(YamlWriter yaml) {
        yaml.line(1, YamlQuoting.scalar(name) + ":");
        for (StarDraft.Joined join : star.joins()) {
            yaml.comment(
                    2,
                    join.link().table().name() + "." + join.link().key().name() + " is unique"
                            + join.link()
                                    .snapshot()
                                    .map(day -> " in each " + day)
                                    .orElse("") + ", and matches "
                            + CountText.percent(join.link().matched()) + " of "
                            + join.link().outer().name() + "."
                            + join.link().reference().name() + ".");
        }
        yaml.line(2, "from: |");
        star.lines().forEach(line -> yaml.line(3, line));
        yaml.line(2, "time:");
        yaml.entry(
                3,
                "column",
                star.alias() + "." + identifierQuoter.name(timeColumn),
                time.isEmpty() ? "no time was found, so any change rebuilds the whole cube" : "");
        time.flatMap(DetectedTime::format).ifPresent(format -> yaml.entry(3, "format", format, ""));
        yaml.entry(3, "grain", grain().word(), time.isEmpty() ? "" : "a change rebuilds only its " + grain().word());
        write(yaml, "dimensions", dimensionChooser.stored(), "what queries group and filter by");
        write(yaml, "derived", dimensionChooser.derived(), "looked up by their keys when a query runs");
        yaml.line(2, "measures:");
        measures.forEach((measure, sql) -> yaml.entry(3, measure, sql, ""));
    }

    private static void write(YamlWriter yaml, String key, List<DimensionChooser.Choice> choices, String comment) {
        if (!choices.isEmpty()) {
            yaml.line(2, key + ":", comment);
            choices.forEach(choice -> yaml.line(
                    3,
                    "- " + YamlQuoting.scalar(choice.entry()),
                    CountText.count(choice.column().distinct(), "value")));
        }
    }

    private Grain grain() {
        return time.map(DetectedTime::grain).orElse(Grain.DAY);
    }

    private Stream<DimensionChooser.Choice> allDimensions() {
        return Stream.concat(dimensionChooser.stored().stream(), dimensionChooser.derived().stream());
    }

    InitReport.CubeSummary summary() {
        return new InitReport.CubeSummary(
                name,
                star.fact().name(),
                time.map(found -> timeColumn),
                grain().word(),
                star.joins().stream()
                        .map(join -> new InitReport.JoinSummary(
                                join.link().table().name(),
                                star.condition(join),
                                join.link().matched()))
                        .toList(),
                allDimensions().map(DimensionChooser.Choice::name).toList(),
                List.copyOf(measures.keySet()));
    }

    String example() {
        String first = identifierQuoter.name(measures.keySet().iterator().next());
        String measure = "measure(" + first + ") AS " + first + " FROM " + identifierQuoter.name(name);
        return allDimensions()
                .min(Comparator.comparing((DimensionChooser.Choice choice) ->
                                !choice.column().isText())
                        .thenComparing(choice -> choice.column().distinct() == 1))
                .map(choice -> "SELECT " + identifierQuoter.name(choice.name()) + ", " + measure
                        + " GROUP BY 1 ORDER BY 2 DESC LIMIT 10")
                .orElse("SELECT " + measure);
    }
}
