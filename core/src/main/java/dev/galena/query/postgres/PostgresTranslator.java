package dev.galena.query.postgres;

import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.Query;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Gives one statement PostgreSQL's meaning. It fails with {@code NOT_SUPPORTED} where it cannot. */
public final class PostgresTranslator {
    private final ExpressionBuilder builder;
    private final Rules rules;
    private final QueryTranslator queries;

    /** A statement in DuckDB's SQL, and the names of its result columns, which DuckDB would make unique. */
    public record Translation(Query query, List<String> names) {
        public List<Field> name(List<Field> bound) {
            return bound.size() != names.size()
                    ? bound
                    : IntStream.range(0, bound.size())
                            .mapToObj(i -> new Field(names.get(i), bound.get(i).type()))
                            .toList();
        }
    }

    /** The database that the statement runs on. */
    public interface Target {
        Dialect dialect();

        /** The zone of DuckDB's session. */
        ZoneId zone();

        /** The columns of a query in DuckDB's SQL. */
        List<Field> bind(Query query);

        /** Replaces the functions that the target adds to DuckDB's. */
        Expression lower(Expression expression);
    }

    /** {@code sessionValues} holds what {@code current_user} and the like return. */
    public PostgresTranslator(Target target, ZoneId sessionZone, Map<String, String> sessionValues) {
        builder = new ExpressionBuilder(target.dialect(), target::lower);
        rules = Rules.of(builder, new Zone(sessionZone, target.zone(), builder), sessionValues, this::template);
        queries = new QueryTranslator(rules, target::bind, List.of());
    }

    /** Translates a query that {@link PostgresParser} has parsed. */
    public Translation translate(Query query) {
        TranslatedQuery translated = queries.translate(query, Optional.empty());
        if (translated.columns().stream()
                .anyMatch(column -> column.value().is(PostgresType.RECORD)
                        || (column.value().is(PostgresType.ARRAY)
                                && column.value().element() == PostgresType.RECORD))) {
            throw Refusal.of("a row in the result", "Select its fields.");
        }
        return new Translation(builder.constants().fix(translated.query()), translated.names());
    }

    private Typed template(String sql, List<Typed> arguments) {
        builder.countRepeats(sql, 1, arguments.toArray(Typed[]::new));
        return queries.expressions(new Scope(Optional.empty(), Scope.Columns.NONE), List.of())
                .withArguments(arguments)
                .translate(builder.dialect().parseExpression(sql));
    }
}
