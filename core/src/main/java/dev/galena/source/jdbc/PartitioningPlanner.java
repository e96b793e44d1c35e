package dev.galena.source.jdbc;

import dev.galena.model.CubeDefinition;
import dev.galena.model.LocatedText;
import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.model.time.Grain;
import dev.galena.model.time.TimeFormat;
import dev.galena.source.jdbc.Partitioning.ByColumn;
import dev.galena.source.jdbc.Partitioning.Kind;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Chooses a copy's partitioning from the cubes whose facts the table holds, alone or in a union. The first such cube
 * gives the column, and the finest grain over that column gives the size.
 */
final class PartitioningPlanner {
    private static final Pattern FORMAT_PART = Pattern.compile("%(.)|.", Pattern.DOTALL);

    /** The functions that turn a number into a time, and their ticks in a second. */
    private static final Map<String, Long> EPOCH_FUNCTIONS =
            Map.of("to_timestamp", 1L, "epoch_ms", 1_000L, "make_timestamp_ms", 1_000L, "make_timestamp", 1_000_000L);

    private final Model model;
    private final Dialect dialect;
    private final List<DatabaseColumn> columns;

    private record Candidate(ByColumn partitioning, Grain grain) {}

    PartitioningPlanner(Model model, Dialect dialect, List<DatabaseColumn> columns) {
        this.model = model;
        this.dialect = dialect;
        this.columns = columns;
    }

    /**
     * If no cube gives one, the earlier partitioning stays, so that a mistake in a cube does not cost a new copy.
     *
     * @param aliases the model's tables that name the database's table
     * @param earlier the definition of the earlier copy's partitioning
     */
    Partitioning plan(List<TableDefinition> aliases, Optional<String> earlier) {
        List<Candidate> candidates = new ArrayList<>();
        for (CubeDefinition cube : model.cubes()) {
            cube.tables(dialect).stream()
                    .limit(1)
                    .flatMap(fact -> model.table(fact).stream())
                    .flatMap(fact -> time(cube, fact, aliases))
                    .flatMap(time -> byTime(time, cube.time()).stream())
                    .forEach(found ->
                            candidates.add(new Candidate(found, cube.time().grain())));
        }
        return candidates.stream()
                .filter(candidate -> candidate
                        .partitioning()
                        .column()
                        .equals(candidates.get(0).partitioning().column()))
                .min(Comparator.comparing(Candidate::grain))
                .<Partitioning>map(Candidate::partitioning)
                .or(() -> earlier.flatMap(definition -> ByColumn.parse(definition, columns)))
                .orElseGet(Partitioning.Single::new);
    }

    /** A cube's time over the table's stored columns. Nothing if it does not parse, which the cube's sync reports. */
    private Stream<Expression> time(CubeDefinition cube, TableDefinition fact, List<TableDefinition> aliases) {
        try {
            return overStoredColumns(
                    dialect.parseExpression(cube.time().column().value()).withoutAlias(), fact, aliases)
                    .stream();
        } catch (GalenaException invalid) {
            return Stream.empty();
        }
    }

    private List<Expression> overStoredColumns(Expression time, TableDefinition table, List<TableDefinition> aliases) {
        Expression expanded = time;
        List<Map.Entry<String, LocatedText>> computed =
                List.copyOf(table.computed().entrySet());
        // Later columns may use earlier ones, so they are replaced first.
        for (int index = computed.size() - 1; index >= 0; index--) {
            Map.Entry<String, LocatedText> entry = computed.get(index);
            expanded = expanded.replaceColumns(column -> Sql.sameName(column.name(), entry.getKey())
                    ? dialect.parseExpression(entry.getValue().value())
                    : column);
        }
        if (aliases.contains(table)) {
            return List.of(expanded);
        }
        List<Expression> times = new ArrayList<>();
        for (String member : table.origin().members()) {
            times.addAll(overStoredColumns(expanded, model.table(member).orElseThrow(), aliases));
        }
        return times;
    }

    private Optional<ByColumn> byTime(Expression time, CubeDefinition.Time settings) {
        Grain grain = settings.grain();
        Optional<DatabaseColumn> temporal = time.collect(Expression.Column.class).stream()
                .flatMap(reference -> column(reference).stream())
                .filter(DatabaseColumn::isTemporal)
                .findFirst();
        if (temporal.isPresent()) {
            Kind kind = temporal.get().has(SqlType.TIMESTAMPTZ) ? Kind.INSTANT : Kind.TIME;
            return temporal.map(column -> new ByColumn(column, kind, isoLength(grain), model.zone()));
        }
        for (Expression.Call call : time.collect(Expression.Call.class)) {
            List<Expression> arguments = call.arguments();
            Optional<DatabaseColumn> input = arguments.stream().findFirst().flatMap(this::column);
            Long ticks = EPOCH_FUNCTIONS.get(call.name());
            if (ticks != null && arguments.size() == 1) {
                long seconds = grain == Grain.HOUR ? 3600 : 86_400;
                return input.filter(PartitioningPlanner::isInteger)
                        .map(column -> new ByColumn(column, Kind.QUOTIENT, seconds * ticks, model.zone()));
            }
            if (call.name().endsWith("strptime")
                    && arguments.size() == 2
                    && arguments.get(1) instanceof Expression.Literal format) {
                return input.flatMap(column -> byFormat(column, format.text(), grain));
            }
        }
        Optional<String> format = settings.format().map(TimeFormat::strptime);
        return column(time)
                .filter(column -> format.isPresent() || column.has(SqlType.VARCHAR))
                .flatMap(column -> byFormat(column, format.orElse("%Y-%m-%d %H"), grain));
    }

    /** The column that an expression is, apart from any casts. */
    private Optional<DatabaseColumn> column(Expression expression) {
        if (expression instanceof Expression.Cast cast) {
            return column(cast.operand());
        }
        return columns.stream()
                .filter(column -> expression instanceof Expression.Column reference
                        && Sql.sameName(reference.name(), column.name()))
                .findFirst();
    }

    private static boolean isInteger(DatabaseColumn column) {
        return column.type().filter(SqlType::isInteger).isPresent();
    }

    private static int isoLength(Grain grain) {
        return switch (grain) {
            case HOUR -> "2024-01-03 08".length();
            case DAY -> "2024-01-03".length();
            case MONTH -> "2024-01".length();
        };
    }

    /** Uses the characters up to the last field that the grain needs, unless another kind of field comes first. */
    private Optional<ByColumn> byFormat(DatabaseColumn column, String format, Grain grain) {
        String fields = grain == Grain.MONTH ? "Yym" : grain == Grain.DAY ? "Yymd" : "YymdH";
        Set<String> needed = FORMAT_PART
                .matcher(format)
                .results()
                .map(part -> part.group(1))
                .filter(field -> field != null && fields.contains(field))
                .collect(Collectors.toCollection(HashSet::new));
        int prefix = 0;
        int length = 0;
        for (Matcher part = FORMAT_PART.matcher(format); part.find(); ) {
            String field = part.group(1);
            length += field == null ? 1 : "Y".equals(field) ? 4 : "g".equals(field) ? 3 : "f".equals(field) ? 6 : 2;
            if (field != null && !needed.isEmpty()) {
                if (!"YymdH".contains(field)) {
                    return Optional.empty();
                }
                needed.remove(field);
                prefix = length;
            }
        }
        if (isInteger(column)) {
            return Optional.of(new ByColumn(column, Kind.QUOTIENT, (long) Math.pow(10, length - prefix), model.zone()));
        }
        return Optional.of(new ByColumn(column, Kind.PREFIX, prefix, model.zone()))
                .filter(found -> column.has(SqlType.VARCHAR));
    }
}
