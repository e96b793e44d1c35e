package dev.galena.server.postgres.session;

import dev.galena.engine.Cancellation;
import dev.galena.server.postgres.session.ParsedStatement.Column;
import dev.galena.server.postgres.types.BoundParameter;
import java.util.List;
import java.util.Optional;

/**
 * A prepared statement with bound parameters. Cursors are portals too. It starts when it is first described or
 * executed.
 */
final class Portal implements AutoCloseable {
    private final ParsedStatement statement;
    private final List<BoundParameter> arguments;
    private final FormatCodes formats;
    private final int size;
    private final Cancellation cancellation = new Cancellation();
    private Optional<ResultRows> rows = Optional.empty();
    private Optional<List<Column>> columns = Optional.empty();
    private boolean held;

    Portal(ParsedStatement statement, List<BoundParameter> arguments, FormatCodes formats, int size) {
        this.statement = statement;
        this.arguments = arguments;
        this.formats = formats;
        this.size = size;
    }

    FormatCodes formats() {
        return formats;
    }

    int size() {
        return size;
    }

    /** Makes it outlive its transaction. */
    void hold() {
        held = true;
    }

    boolean isHeld() {
        return held;
    }

    Optional<ResultRows> openResult() {
        return rows.filter(ResultRows::isOpen);
    }

    boolean isQuery() {
        return statement.command() instanceof SelectCommand;
    }

    Optional<List<Column>> describe(PostgresSession session) {
        if (!statement.command().hasRows()) {
            return Optional.empty();
        }
        columns = Optional.of(statement.describeColumns(start(session).columns()));
        return columns;
    }

    ResultRows start(PostgresSession session) {
        session.transaction().requireAllowed(statement.command());
        session.markRunning(statement.sql(), cancellation);
        if (rows.isEmpty()) {
            if (isQuery()) {
                session.registry().requireRoomForResult();
            }
            rows = Optional.of(statement.command().run(session, arguments, cancellation));
        }
        return rows.get();
    }

    List<Column> columns(ResultRows started) {
        if (columns.isEmpty()) {
            columns = Optional.of(statement.requireDescribedTypes(started.columns()));
        }
        if (statement.command().hasRows()) {
            formats.requireCount(started.columns().size());
        }
        return columns.get();
    }

    @Override
    public void close() {
        rows.ifPresent(ResultRows::close);
    }
}
