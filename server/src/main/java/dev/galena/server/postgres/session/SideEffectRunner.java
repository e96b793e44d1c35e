package dev.galena.server.postgres.session;

import dev.galena.server.postgres.catalog.SideEffect;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Calls the {@link SideEffect}s of a catalog query, and puts their results in place of their arguments. */
record SideEffectRunner(PostgresSession session, List<Field> columns) {

    List<Field> resultColumns() {
        return columns.stream()
                .map(column -> SideEffect.of(column)
                        .map(function -> new Field(column.name(), function.resultType()))
                        .orElse(column))
                .toList();
    }

    List<List<@Nullable Object>> run(List<List<@Nullable Object>> rows) {
        List<Optional<SideEffect>> functions =
                columns.stream().map(SideEffect::of).toList();
        List<List<@Nullable Object>> results = new ArrayList<>();
        for (List<@Nullable Object> row : rows) {
            List<@Nullable Object> result = new ArrayList<>(row);
            for (int index = 0; index < row.size(); index++) {
                Object value = row.get(index);
                if (value != null && functions.get(index).isPresent()) {
                    result.set(index, call(functions.get(index).get(), value).orElse(null));
                }
            }
            results.add(result);
        }
        return results;
    }

    private Optional<?> call(SideEffect function, Object value) {
        List<Optional<String>> arguments = function.arguments(value);
        return switch (function) {
            case SET_CONFIG -> Optional.of(setConfig(arguments));
            case PG_CANCEL_BACKEND ->
                arguments
                        .get(0)
                        .map(id ->
                                signal(id, backend -> backend.cancel("The query was cancelled by pg_cancel_backend.")));
            case PG_TERMINATE_BACKEND ->
                arguments
                        .get(0)
                        .map(id -> signal(
                                id,
                                backend -> backend.terminate(new PostgresException(
                                        SqlState.SHUTDOWN, "The connection was ended by pg_terminate_backend."))));
        };
    }

    /** The arguments are the setting's name, its value or NULL to reset it, and whether it is local. */
    private String setConfig(List<Optional<String>> arguments) {
        SessionSetting setting = SessionSetting.named(arguments.get(0).orElse(""));
        boolean local = arguments.get(2).equals(Optional.of("true"));
        SessionSettings settings = session.settings();
        arguments
                .get(1)
                .ifPresentOrElse(value -> settings.set(setting, value, local), () -> settings.reset(setting, local));
        return settings.value(setting);
    }

    /** Another user's connection is treated as unknown, so that its existence is not revealed. */
    private boolean signal(String processId, Consumer<Backend> action) {
        Optional<Backend> backend = session.ownBackends().stream()
                .filter(own ->
                        String.valueOf(own.activity().identity().processId()).equals(processId))
                .findFirst();
        backend.ifPresentOrElse(
                action,
                () -> session.writer()
                        .warning(SqlState.WARNING, "PID " + processId + " is not one of your connections."));
        return backend.isPresent();
    }
}
