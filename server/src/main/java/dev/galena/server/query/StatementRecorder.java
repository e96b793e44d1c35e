package dev.galena.server.query;

import dev.galena.model.CubeDefinition;
import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.query.QueryRequest;
import dev.galena.query.Route;
import dev.galena.server.audit.AuditLog;
import dev.galena.server.auth.User;
import dev.galena.server.format.AnswerJson;
import dev.galena.server.format.JsonObject;
import dev.galena.server.format.ValueFormatter;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Writes statements to the audit log. */
record StatementRecorder(AuditLog audit, Supplier<Model> model) {
    private static final int MAX_LENGTH = 4_000;

    /** Does some work for a statement. A client may only describe or explain one, and a refusal of that is recorded too. */
    <T> T recordingFailure(User user, QueryRequest request, Supplier<T> work) {
        long startedAt = System.nanoTime();
        try {
            return work.get();
        } catch (GalenaException fault) {
            record(
                    user,
                    request,
                    startedAt,
                    new JsonObject().put("error", fault.code().name()));
            throw fault;
        }
    }

    void answered(User user, QueryRequest request, long startedAt, Route route, long rows) {
        record(
                user,
                request,
                startedAt,
                new JsonObject().put("route", route.word()).put("rows", rows));
    }

    private void record(User user, QueryRequest request, long startedAt, JsonObject outcome) {
        JsonObject details = new JsonObject()
                .put("dialect", Sql.fold(request.dialect().kind().name()))
                .putAll(outcome)
                .put("elapsed_ms", AnswerJson.milliseconds(Duration.ofNanos(System.nanoTime() - startedAt)))
                .put("sql", shortened(request.sql()));
        if (request.sql().length() > MAX_LENGTH) {
            details.put("tables", tablesIn(request.sql()));
        }
        if (!request.parameters().isEmpty()) {
            details.put("params", shortened(ValueFormatter.text(request.parameters())));
        }
        audit.record("statement", user.name(), details);
    }

    /** The tables and cubes whose names occur in a statement, so that padding it does not hide what it reads. */
    private List<String> tablesIn(String sql) {
        String text = Sql.fold(sql);
        Model current = model.get();
        return Stream.concat(
                        current.tables().stream().map(TableDefinition::name),
                        current.cubes().stream().map(CubeDefinition::name))
                .filter(name -> text.contains(Sql.fold(name)))
                .toList();
    }

    private static String shortened(String text) {
        return text.length() <= MAX_LENGTH ? text : text.substring(0, text.offsetByCodePoints(MAX_LENGTH, -1)) + "…";
    }
}
