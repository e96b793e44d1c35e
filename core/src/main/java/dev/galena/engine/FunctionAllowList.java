package dev.galena.engine;

import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Classifies functions as pure, aggregate or other. Pure ones are those that DuckDB lists as consistent, except the few
 * that it lists wrongly.
 */
final class FunctionAllowList {
    /** These read the clock, the session, or the names of columns that a rewrite changes. */
    private static final Set<String> NOT_PURE =
            Set.of("current_localtime", "current_localtimestamp", "alias", "json_serialize_plan", "unnest", "unlist");

    /** Loaded once for the process, because listing them is slow and every sandbox has the same. */
    private static final Map<String, List<Overload>> OVERLOADS = new HashMap<>();

    private final Dialect dialect;
    private final Supplier<Session> sessions;
    private final Map<String, Dialect.FunctionKind> kinds = new HashMap<>();

    private record Overload(String name, String type, boolean consistent, String body) {}

    FunctionAllowList(Dialect dialect, Supplier<Session> sessions) {
        this.dialect = dialect;
        this.sessions = sessions;
    }

    synchronized Dialect.FunctionKind kindOf(String name) {
        List<Overload> known;
        synchronized (OVERLOADS) {
            if (OVERLOADS.isEmpty()) {
                load();
            }
            known = OVERLOADS.get(name);
        }
        if (known == null || NOT_PURE.contains(name)) {
            return Dialect.FunctionKind.OTHER;
        }
        Dialect.FunctionKind kind = kinds.get(name);
        if (kind == null) {
            // Set first, because a macro may call a function of its own name.
            kinds.put(name, Dialect.FunctionKind.OTHER);
            kind = classify(known);
            kinds.put(name, kind);
        }
        return kind;
    }

    private Dialect.FunctionKind classify(List<Overload> known) {
        if (known.stream().anyMatch(this::aggregates)) {
            return Dialect.FunctionKind.AGGREGATE;
        }
        return known.stream().allMatch(this::isPure) ? Dialect.FunctionKind.PURE : Dialect.FunctionKind.OTHER;
    }

    private boolean aggregates(Overload overload) {
        return overload.type().equals("aggregate")
                || (overload.type().equals("macro")
                        && dialect.parseExpression(overload.body()).collect(Expression.Call.class).stream()
                                .anyMatch(call -> kindOf(call.name()) == Dialect.FunctionKind.AGGREGATE));
    }

    private boolean isPure(Overload overload) {
        if (!overload.type().equals("macro")) {
            return overload.consistent();
        }
        Expression body = dialect.parseExpression(overload.body());
        return dialect.firstImpurePart(body).isEmpty()
                && body.columns().stream().noneMatch(column -> column.name().startsWith("current_"));
    }

    private void load() {
        try (Session session = sessions.get()) {
            session.list(
                            """
                            SELECT DISTINCT function_name, function_type,
                                stability = 'CONSISTENT' AND NOT has_side_effects, coalesce(macro_definition, '')
                            FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro')""",
                            row -> new Overload(
                                    row.getString(1), row.getString(2), row.getBoolean(3), row.getString(4)))
                    .forEach(overload -> OVERLOADS
                            .computeIfAbsent(Sql.fold(overload.name()), name -> new ArrayList<>())
                            .add(overload));
        }
    }
}
