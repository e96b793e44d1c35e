package dev.galena.server.postgres.session;

import dev.galena.engine.Cancellation;
import dev.galena.query.Answer;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryRequest;
import dev.galena.server.format.AnswerJson;
import dev.galena.server.format.PlanText;
import dev.galena.server.postgres.types.BoundParameter;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import dev.galena.sql.Token;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * EXPLAIN, which shows Galena's plan for a query.
 *
 * @param analyze whether to run it too
 */
record ExplainPlanCommand(SelectCommand query, boolean analyze, boolean json) implements SessionCommand {
    private static final Set<String> IGNORED_OPTIONS =
            Set.of("verbose", "costs", "settings", "buffers", "wal", "timing", "summary");

    static ExplainPlanCommand parse(TokenReader reader) {
        boolean analyze = reader.takeAny("analyze", "analyse");
        boolean json = false;
        reader.take("verbose");
        if (Stream.concat(IGNORED_OPTIONS.stream(), Stream.of("analyze", "format"))
                .anyMatch(option -> reader.peek("(", option))) {
            reader.next();
            do {
                String option = reader.name();
                String value = reader.peek(",") || reader.peek(")")
                        ? "on"
                        : Sql.fold(reader.next().value());
                if (option.equals("analyze")) {
                    analyze = !value.matches("false|off|0");
                } else if (option.equals("format") && value.matches("text|json")) {
                    json = value.equals("json");
                } else if (!IGNORED_OPTIONS.contains(option)) {
                    throw new PostgresException(
                            SqlState.NOT_SUPPORTED, "EXPLAIN takes ANALYZE, and FORMAT TEXT or JSON.");
                }
            } while (reader.take(","));
            if (!reader.take(")")) {
                throw reader.unexpected();
            }
        }
        String sql = reader.rest();
        return new ExplainPlanCommand(new SelectCommand(sql, Token.of(sql)), analyze, json);
    }

    @Override
    public List<Field> describe(PostgresSession session, List<BoundParameter> arguments, Cancellation cancellation) {
        return columns();
    }

    @Override
    public List<Optional<SqlType>> parameterTypes(PostgresSession session) {
        return query.parameterTypes(session);
    }

    private List<Field> columns() {
        return List.of(new Field("QUERY PLAN", json ? new SqlType("JSON") : SqlType.VARCHAR));
    }

    @Override
    public ResultRows run(PostgresSession session, List<BoundParameter> arguments, Cancellation cancellation) {
        QueryRequest request = query.request(session, arguments, cancellation);
        List<String> lines = analyze
                ? runAndReport(session, request)
                : plan(session.services().queries().explain(session.user(), request));
        return ResultRows.of(
                columns(),
                "EXPLAIN",
                lines.stream().map(Collections::<@Nullable Object>singletonList).toList());
    }

    private List<String> plan(QueryPlan plan) {
        return json ? List.of(AnswerJson.of(plan).toString()) : PlanText.lines(plan);
    }

    private List<String> runAndReport(PostgresSession session, QueryRequest request) {
        try (Answer answer = session.start(request)) {
            long count = 0;
            for (var rows = answer.nextRows(); !rows.isEmpty(); rows = answer.nextRows()) {
                request.cancellation().check();
                count += rows.size();
            }
            double elapsed = AnswerJson.milliseconds(answer.elapsed());
            if (json) {
                return List.of(AnswerJson.of(answer.plan())
                        .put("row_count", count)
                        .put("elapsed_ms", elapsed)
                        .toString());
            }
            return Stream.concat(plan(answer.plan()).stream(), Stream.of("Rows: " + count, "Time: " + elapsed + " ms"))
                    .toList();
        }
    }
}
