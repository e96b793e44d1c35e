package dev.galena.server.postgres.session;

import dev.galena.server.postgres.session.ParsedStatement.Column;
import dev.galena.server.postgres.types.BoundParameter;
import dev.galena.server.postgres.types.ValueEncoder;
import dev.galena.server.postgres.types.WireType;
import dev.galena.server.postgres.wire.BackendMessageWriter;
import dev.galena.server.postgres.wire.FrontendMessage;
import dev.galena.server.postgres.wire.MessageChannel;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.StatementSplitter;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers a client's messages: simple queries, and the steps of extended ones. */
public final class ProtocolHandler {
    private final MessageChannel channel;
    private final BackendMessageWriter writer;
    private final PostgresSession session;
    private final StatementRegistry registry;
    private final Supplier<Optional<PostgresException>> terminationReason;

    /** After an error in an extended query, everything up to Sync is dropped. */
    private boolean skippingToSync;

    /**
     * A statement whose Describe has not been answered yet. The answer waits for the next message. If that is a Bind,
     * as with JDBC, its values give more exact column types than sample values would.
     */
    private Optional<ParsedStatement> pendingDescribe = Optional.empty();

    interface Step {
        void run() throws IOException;
    }

    /** The supplier is empty until the connection is terminated, and then gives the reason. */
    public ProtocolHandler(
            MessageChannel channel, PostgresSession session, Supplier<Optional<PostgresException>> terminationReason) {
        this.channel = channel;
        this.session = session;
        this.terminationReason = terminationReason;
        writer = channel.writer();
        registry = session.registry();
    }

    /** Handles messages until the client sends Terminate. */
    public void run() throws IOException {
        session.withLock(this::sendReadyForQuery);
        while (true) {
            FrontendMessage message = channel.read(session.services().limits().requestBytes());
            throwIfTerminated();
            if (message.type() == 'X') {
                return;
            }
            session.withLock(() -> {
                sendPendingDescription(message);
                handle(message);
                channel.flushIfFull();
            });
        }
    }

    private void sendPendingDescription(FrontendMessage next) throws IOException {
        if (pendingDescribe.isPresent()) {
            ParsedStatement statement = pendingDescribe.get();
            pendingDescribe = Optional.empty();
            extended(() -> describe(statement, next));
        }
    }

    private void handle(FrontendMessage message) throws IOException {
        switch (message.type()) {
            case 'P' -> extended(() -> parse(message));
            case 'B' -> extended(() -> bind(message));
            case 'D' -> extended(() -> describe(message));
            case 'E' -> extended(() -> execute(message));
            case 'C' -> extended(() -> close(message));
            case 'H' -> {
                session.markIdle();
                channel.flush();
            }
            case 'S' -> sendReadyForQuery();
            case 'Q', 'F' -> {
                if (!skippingToSync) {
                    attempt(() -> simpleQuery(message));
                    sendReadyForQuery();
                }
            }
            // Ignores the remaining messages of a COPY that was refused.
            case 'd', 'c', 'f' -> {}
            default -> throw PostgresException.violation("There is no message of type " + (int) message.type() + ".");
        }
    }

    private void extended(Step step) throws IOException {
        if (!skippingToSync && !attempt(step)) {
            skippingToSync = true;
            channel.flush();
        }
    }

    private boolean attempt(Step step) throws IOException {
        try {
            step.run();
            return true;
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError fault) {
            throwIfTerminated();
            writer.error(session.translate(fault));
            session.markIdle();
            session.transaction().fail();
            return false;
        }
    }

    private void throwIfTerminated() {
        terminationReason.get().ifPresent(why -> {
            throw why;
        });
    }

    private void sendReadyForQuery() throws IOException {
        skippingToSync = false;
        session.markIdle();
        session.transaction().commitImplicit();
        session.markReady();
        session.settings().report(writer);
        writer.begin('Z').int8(session.transaction().status()).end();
        channel.flush();
    }

    private void simpleQuery(FrontendMessage message) throws IOException {
        if (message.type() == 'F') {
            throw new PostgresException(
                    SqlState.NOT_SUPPORTED, "Galena has no large objects, and no function calls outside SQL.");
        }
        List<StatementSplitter.Statement> script = StatementSplitter.split(message.text());
        message.requireEnd();
        registry.closeStatement("");
        if (script.isEmpty()) {
            writer.begin('I').end();
        }
        for (StatementSplitter.Statement statement : script) {
            throwIfTerminated();
            Portal portal =
                    new Portal(ParsedStatement.of(statement.sql(), List.of(), 0), List.of(), FormatCodes.TEXT, 0);
            registry.addPortal("", portal);
            portal.describe(session).ifPresent(columns -> sendRowDescription(columns, FormatCodes.TEXT));
            sendRows(portal, Long.MAX_VALUE);
            channel.flushIfFull();
        }
        registry.closePortal("");
    }

    private void parse(FrontendMessage message) {
        String name = message.text();
        List<StatementSplitter.Statement> script = StatementSplitter.split(message.text());
        List<Integer> types = new ArrayList<>();
        for (int count = message.int16(); count > 0; count--) {
            types.add(message.int32());
        }
        message.requireEnd();
        if (script.size() > 1) {
            throw new PostgresException(
                    SqlState.SYNTAX_ERROR,
                    "A prepared statement holds one command, and this has " + script.size() + ".");
        }
        registry.addStatement(
                name, ParsedStatement.of(script.isEmpty() ? "" : script.get(0).sql(), types, message.size()));
        writer.begin('1').end();
    }

    private void bind(FrontendMessage message) {
        String name = message.text();
        ParsedStatement statement = registry.statement(message.text());
        List<BoundParameter> arguments = statement.readArguments(message, session);
        FormatCodes formats = FormatCodes.read(message);
        message.requireEnd();
        registry.addPortal(name, new Portal(statement, arguments, formats, message.size() + statement.size()));
        writer.begin('2').end();
    }

    private void describe(FrontendMessage message) {
        boolean statement = namesStatement(message);
        String name = message.text();
        message.requireEnd();
        if (statement) {
            pendingDescribe = Optional.of(registry.statement(name));
        } else {
            Portal portal = registry.portal(name);
            portal.describe(session)
                    .ifPresentOrElse(columns -> sendRowDescription(columns, portal.formats()), this::sendNoData);
        }
    }

    private void describe(ParsedStatement statement, FrontendMessage next) {
        List<BoundParameter> arguments;
        FrontendMessage bind = next.duplicate();
        if (next.type() == 'B' && bindsTo(bind, statement)) {
            arguments = statement.readArguments(bind, session);
        } else {
            statement.inferParameterTypes(session);
            arguments = statement.sampleArguments();
        }
        Optional<List<Column>> columns = statement.describe(session, arguments);
        writer.begin('t').int16(statement.parameterOids().size());
        statement.parameterOids().forEach(writer::int32);
        writer.end();
        columns.ifPresentOrElse(known -> sendRowDescription(known, FormatCodes.TEXT), this::sendNoData);
    }

    /** Reads a Bind up to its values. */
    private boolean bindsTo(FrontendMessage bind, ParsedStatement statement) {
        bind.text();
        return registry.isStatement(bind.text(), statement);
    }

    private static boolean namesStatement(FrontendMessage message) {
        char kind = message.int8();
        if (kind != 'S' && kind != 'P') {
            throw PostgresException.violation("A message names neither a statement nor a portal.");
        }
        return kind == 'S';
    }

    private void sendNoData() {
        writer.begin('n').end();
    }

    private void sendRowDescription(List<Column> columns, FormatCodes formats) {
        formats.requireCount(columns.size());
        writer.begin('T').int16(columns.size());
        for (int index = 0; index < columns.size(); index++) {
            WireType type = columns.get(index).type();
            // The two zeros say that the column does not come from a table.
            writer.text(columns.get(index).name()).int32(0).int16(0);
            writer.int32(type.oid()).int16(type.length()).int32(type.modifier());
            writer.int16(formats.isBinary(index) ? 1 : 0);
        }
        writer.end();
    }

    private void execute(FrontendMessage message) throws IOException {
        String name = message.text();
        int limit = message.int32();
        message.requireEnd();
        sendRows(registry.portal(name), limit > 0 ? limit : Long.MAX_VALUE);
    }

    private void sendRows(Portal portal, long limit) throws IOException {
        ResultRows rows = portal.start(session);
        List<Column> columns = portal.columns(rows);
        ZoneId zone = session.settings().zone();
        long count = 0;
        for (; count < limit && rows.hasNext(); count++) {
            List<@Nullable Object> row = rows.next();
            writer.begin('D').int16(columns.size());
            for (int index = 0; index < columns.size(); index++) {
                Object value = row.get(index);
                if (value == null) {
                    writer.int32(-1);
                } else {
                    byte[] bytes = ValueEncoder.encode(
                            columns.get(index).type(), value, portal.formats().isBinary(index), zone);
                    writer.int32(bytes.length).bytes(bytes);
                }
            }
            writer.end();
            channel.flushIfFull();
        }
        String tag = rows.tag(count);
        if (rows.hasNext()) {
            writer.begin('s').end();
        } else if (tag.isEmpty()) {
            writer.begin('I').end();
        } else {
            writer.begin('C').text(tag).end();
        }
        session.markIdle();
    }

    private void close(FrontendMessage message) {
        boolean statement = namesStatement(message);
        String name = message.text();
        message.requireEnd();
        if (statement) {
            registry.closeStatement(name);
        } else {
            registry.closePortal(name);
        }
        writer.begin('3').end();
    }
}
