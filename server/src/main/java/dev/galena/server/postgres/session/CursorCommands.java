package dev.galena.server.postgres.session;

import dev.galena.engine.Cancellation;
import dev.galena.server.postgres.session.SessionCommand.Utility;
import dev.galena.server.postgres.types.BoundParameter;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import java.util.List;

/** DECLARE, FETCH, MOVE and CLOSE. A cursor is a portal under another name, and only moves forward. */
final class CursorCommands {
    private CursorCommands() {}

    private record Declare(String name, ParsedStatement query, boolean hold) implements SessionCommand {
        @Override
        public ResultRows run(PostgresSession session, List<BoundParameter> arguments, Cancellation cancellation) {
            if (!hold) {
                session.transaction().requireOpen("A cursor without HOLD");
            }
            Portal cursor = new Portal(
                    query,
                    arguments,
                    FormatCodes.TEXT,
                    name.length()
                            + query.size()
                            + arguments.stream()
                                    .mapToInt(BoundParameter::length)
                                    .sum());
            session.registry().addPortal(name, cursor);
            cursor.start(session);
            if (hold) {
                cursor.hold();
            }
            return ResultRows.none("DECLARE CURSOR");
        }

        @Override
        public boolean hasRows() {
            return false;
        }
    }

    private record Fetch(String name, long count) implements SessionCommand {
        @Override
        public ResultRows run(PostgresSession session, List<BoundParameter> arguments, Cancellation cancellation) {
            ResultRows source = session.registry().cursor(name).start(session);
            long[] left = {count};
            return new ResultRows(
                    source.columns(),
                    "FETCH",
                    () -> {
                        // Started again for each row, so that a request to cancel reaches the cursor's query.
                        ResultRows rows = session.registry().cursor(name).start(session);
                        return left[0]-- > 0 && rows.hasNext() ? List.of(rows.next()) : List.of();
                    },
                    () -> {});
        }
    }

    static SessionCommand declare(TokenReader reader) {
        String name = reader.name();
        reader.takeAny("asensitive", "insensitive");
        reader.take("no", "scroll");
        if (reader.peek("scroll") || reader.peek("binary")) {
            throw forwardOnly();
        }
        boolean cursor = reader.take("cursor");
        boolean hold = !reader.take("without", "hold") && reader.take("with", "hold");
        if (!cursor || !reader.take("for")) {
            throw reader.unexpected();
        }
        String sql = reader.rest();
        return new Declare(name, ParsedStatement.query(sql), hold);
    }

    static SessionCommand fetch(TokenReader reader) {
        return parseFetch(reader);
    }

    static SessionCommand move(TokenReader reader) {
        Fetch fetch = parseFetch(reader);
        return new Utility(
                session -> {
                    long count = 0;
                    ResultRows rows = session.registry().cursor(fetch.name()).start(session);
                    for (; count < fetch.count() && rows.hasNext(); count++) {
                        rows.next();
                    }
                    return "MOVE " + count;
                },
                false);
    }

    private static Fetch parseFetch(TokenReader reader) {
        if (reader.takeAny("prior", "first", "last", "absolute", "relative", "backward")) {
            throw forwardOnly();
        }
        reader.takeAny("next", "forward");
        if (reader.takeAny("-", "0")) {
            throw forwardOnly();
        }
        long count = reader.take("all") ? Long.MAX_VALUE : reader.number().orElse(1);
        reader.takeAny("from", "in");
        return new Fetch(reader.name(), count);
    }

    static SessionCommand close(TokenReader reader) {
        if (reader.take("all")) {
            return Utility.of("CLOSE CURSOR ALL", session -> session.registry().closePortals(portal -> true));
        }
        String name = reader.name();
        return Utility.of("CLOSE CURSOR", session -> {
            session.registry().portal(name);
            session.registry().closePortal(name);
        });
    }

    private static PostgresException forwardOnly() {
        return new PostgresException(
                SqlState.NOT_SUPPORTED, "A cursor only moves forward, and cannot be SCROLL or BINARY.");
    }
}
