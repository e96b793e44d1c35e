package dev.galena.server.postgres.session;

import dev.galena.engine.Cancellation;
import dev.galena.server.postgres.types.BoundParameter;
import dev.galena.sql.Field;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A statement that is ready to run. */
interface SessionCommand {
    ResultRows run(PostgresSession session, List<BoundParameter> arguments, Cancellation cancellation);

    /** Whether it returns rows. Such a command changes nothing, so it may be run early to describe its columns. */
    default boolean hasRows() {
        return true;
    }

    /** Its columns, if it has rows. */
    default List<Field> describe(PostgresSession session, List<BoundParameter> arguments, Cancellation cancellation) {
        try (ResultRows rows = run(session, arguments, cancellation)) {
            return rows.columns();
        }
    }

    /** The inferred type of each parameter. An entry is absent, or the list empty, where no type can be inferred. */
    default List<Optional<SqlType>> parameterTypes(PostgresSession session) {
        return List.of();
    }

    /**
     * A command without rows.
     *
     * @param effect runs the command, and returns its tag for the CommandComplete message
     * @param allowedAfterFailure whether it may run in a failed transaction
     */
    record Utility(Function<PostgresSession, String> effect, boolean allowedAfterFailure) implements SessionCommand {
        static Utility of(String tag, Consumer<PostgresSession> effect) {
            return new Utility(
                    session -> {
                        effect.accept(session);
                        return tag;
                    },
                    false);
        }

        @Override
        public ResultRows run(PostgresSession session, List<BoundParameter> arguments, Cancellation cancellation) {
            return ResultRows.none(effect.apply(session));
        }

        @Override
        public boolean hasRows() {
            return false;
        }
    }
}
