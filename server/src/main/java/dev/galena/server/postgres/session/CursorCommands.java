package dev.galena.server.postgres.session;

import dev.galena.engine.Cancellation;
import dev.galena.server.postgres.session.SessionCommand.Action;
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
            session.handles().addPortal(name, cursor);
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
            ResultRows source = session.handles().cursor(name).start(session);
            long[] left = {count};
            return new ResultRows(
                    source.columns(),
                    "FETCH",
                    () -> {
                        // Again, so that a request to cancel reaches the cursor's query.
                        ResultRows rows = session.handles().cursor(name).start(session);
                        return left[0]-- > 0 && rows.hasNext() ? List.of(rows.next()) : List.of();
                    },
                    () -> {});
        }
    }

    static SessionCommand declare(TokenReader tokenReader) {
        String name = tokenReader.name();
        tokenReader.takeAny("asensitive", "insensitive");
        tokenReader.take("no", "scroll");
        if (tokenReader.see("scroll") || tokenReader.see("binary")) {
            throw forwardOnly();
        }
        boolean cursor = tokenReader.take("cursor");
        boolean hold = !tokenReader.take("without", "hold") && tokenReader.take("with", "hold");
        if (!cursor || !tokenReader.take("for")) {
            throw tokenReader.unexpected();
        }
        String sql = tokenReader.rest();
        return new Declare(name, ParsedStatement.query(sql), hold);
    }

    static SessionCommand fetch(TokenReader tokenReader) {
        return distance(tokenReader);
    }

    static SessionCommand move(TokenReader tokenReader) {
        Fetch fetch = distance(tokenReader);
        return new Action(
                session -> {
                    long count = 0;
                    ResultRows rows = session.handles().cursor(fetch.name()).start(session);
                    for (; count < fetch.count() && rows.hasNext(); count++) {
                        rows.next();
                    }
                    return "MOVE " + count;
                },
                false);
    }

    private static Fetch distance(TokenReader tokenReader) {
        if (tokenReader.takeAny("prior", "first", "last", "absolute", "relative", "backward")) {
            throw forwardOnly();
        }
        tokenReader.takeAny("next", "forward");
        if (tokenReader.takeAny("-", "0")) {
            throw forwardOnly();
        }
        long count =
                tokenReader.take("all") ? Long.MAX_VALUE : tokenReader.number().orElse(1);
        tokenReader.takeAny("from", "in");
        return new Fetch(tokenReader.name(), count);
    }

    static SessionCommand close(TokenReader tokenReader) {
        if (tokenReader.take("all")) {
            return Action.of("CLOSE CURSOR ALL", session -> session.handles().closePortals(portal -> true));
        }
        String name = tokenReader.name();
        return Action.of("CLOSE CURSOR", session -> {
            session.handles().portal(name);
            session.handles().closePortal(name);
        });
    }

    private static PostgresException forwardOnly() {
        return new PostgresException(
                SqlState.NOT_SUPPORTED, "A cursor only moves forward, and cannot be SCROLL or BINARY.");
    }
}
