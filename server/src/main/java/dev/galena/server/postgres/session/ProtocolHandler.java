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
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers a client's messages: simple queries, and the steps of extended ones. */
public final class ProtocolHandler {
    private final MessageChannel messageChannel;
    private final BackendMessageWriter writer;
    private final PostgresSession session;
    private final StatementRegistry registry;
    private final Supplier<Optional<PostgresException>> ending;

    /** After an error in an extended query, everything up to Sync is dropped. */
    private boolean skipping;

    /**
     * A statement whose description is owed. If a Bind follows at once, as with JDBC, its values tell the types of the
     * columns better than samples would.
     */
    private Optional<ParsedStatement> undescribed = Optional.empty();

    interface Step {
        void run() throws IOException;
    }

    /** The supplier says why the connection must end, once it must. */
    public ProtocolHandler(
            MessageChannel messageChannel, PostgresSession session, Supplier<Optional<PostgresException>> ending) {
        this.messageChannel = messageChannel;
        this.session = session;
        this.ending = ending;
        writer = messageChannel.replies();
        registry = session.handles();
    }

    /** Returns when the client says goodbye. */
    public void run() throws IOException {
        session.exclusively(this::ready);
        while (true) {
            FrontendMessage message =
                    messageChannel.read(session.services().limits().requestBytes());
            requireWelcome();
            if (message.type() == 'X') {
                return;
            }
            session.exclusively(() -> {
                settleDescription(message);
                answer(message);
                messageChannel.flushIfFull();
            });
        }
    }

    private void settleDescription(FrontendMessage next) throws IOException {
        if (undescribed.isPresent()) {
            ParsedStatement statement = undescribed.get();
            undescribed = Optional.empty();
            extended(() -> describe(statement, next));
        }
    }

    private void answer(FrontendMessage message) throws IOException {
        switch (message.type()) {
            case 'P' -> extended(() -> parse(message));
            case 'B' -> extended(() -> bind(message));
            case 'D' -> extended(() -> describe(message));
            case 'E' -> extended(() -> execute(message));
            case 'C' -> extended(() -> close(message));
            case 'H' -> {
                session.rests();
                messageChannel.flush();
            }
            case 'S' -> ready();
            case 'Q', 'F' -> {
                if (!skipping) {
                    attempt(() -> simple(message));
                    ready();
                }
            }
            // What is left of a COPY that was refused.
            case 'd', 'c', 'f' -> {}
            default -> throw PostgresException.violation("There is no message of type " + (int) message.type() + ".");
        }
    }

    private void extended(Step step) throws IOException {
        if (!skipping && !attempt(step)) {
            skipping = true;
            messageChannel.flush();
        }
    }

    private boolean attempt(Step step) throws IOException {
        try {
            step.run();
            return true;
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError fault) {
            requireWelcome();
            writer.error(session.explain(fault));
            session.rests();
            session.transaction().fail();
            return false;
        }
    }

    private void requireWelcome() {
        ending.get().ifPresent(why -> {
            throw why;
        });
    }

    private void ready() throws IOException {
        skipping = false;
        session.rests();
        session.transaction().settle();
        session.settings().report(writer);
        writer.begin('Z').letter(session.transaction().status()).end();
        messageChannel.flush();
    }

    private void simple(FrontendMessage message) throws IOException {
        if (message.type() == 'F') {
            throw new PostgresException(
                    SqlState.NOT_SUPPORTED, "Galena has no large objects, and no function calls outside SQL.");
        }
        List<StatementSplitter.Statement> script = StatementSplitter.split(message.text());
        message.end();
        registry.closeStatement("");
        if (script.isEmpty()) {
            writer.begin('I').end();
        }
        for (StatementSplitter.Statement statement : script) {
            requireWelcome();
            Portal portal =
                    new Portal(ParsedStatement.of(statement.sql(), List.of(), 0), List.of(), FormatCodes.TEXT, 0);
            registry.addPortal("", portal);
            portal.describe(session).ifPresent(columns -> describeRows(columns, FormatCodes.TEXT));
            send(portal, Long.MAX_VALUE);
            messageChannel.flushIfFull();
        }
        registry.closePortal("");
    }

    private void parse(FrontendMessage message) {
        String name = message.text();
        List<StatementSplitter.Statement> script = StatementSplitter.split(message.text());
        List<Integer> types = new ArrayList<>();
        for (int count = message.count(); count > 0; count--) {
            types.add(message.integer());
        }
        message.end();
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
        List<BoundParameter> arguments = statement.readArguments(message, session.isJdbc());
        FormatCodes formatCodes = FormatCodes.read(message);
        message.end();
        registry.addPortal(name, new Portal(statement, arguments, formatCodes, message.size() + statement.size()));
        writer.begin('2').end();
    }

    private void describe(FrontendMessage message) {
        boolean statement = namesStatement(message);
        String name = message.text();
        message.end();
        if (statement) {
            undescribed = Optional.of(registry.statement(name));
        } else {
            Portal portal = registry.portal(name);
            portal.describe(session).ifPresentOrElse(columns -> describeRows(columns, portal.formats()), this::noRows);
        }
    }

    private void describe(ParsedStatement statement, FrontendMessage next) {
        List<BoundParameter> arguments;
        FrontendMessage bind = next.again();
        if (next.type() == 'B' && bindsTo(bind, statement)) {
            arguments = statement.readArguments(bind, session.isJdbc());
        } else {
            statement.settleParameters(session);
            arguments = statement.samples();
        }
        Optional<List<Column>> columns = statement.describe(session, arguments);
        writer.begin('t').count(statement.parameterOids().size());
        statement.parameterOids().forEach(writer::integer);
        writer.end();
        columns.ifPresentOrElse(known -> describeRows(known, FormatCodes.TEXT), this::noRows);
    }

    /** Reads a Bind up to its values. */
    private boolean bindsTo(FrontendMessage bind, ParsedStatement statement) {
        bind.text();
        return registry.isStatement(bind.text(), statement);
    }

    private static boolean namesStatement(FrontendMessage message) {
        char kind = message.letter();
        if (kind != 'S' && kind != 'P') {
            throw PostgresException.violation("A message names neither a statement nor a portal.");
        }
        return kind == 'S';
    }

    private void noRows() {
        writer.begin('n').end();
    }

    private void describeRows(List<Column> columns, FormatCodes formatCodes) {
        formatCodes.requireFit(columns.size());
        writer.begin('T').count(columns.size());
        for (int index = 0; index < columns.size(); index++) {
            WireType type = columns.get(index).type();
            // No table, and no column of it.
            writer.text(columns.get(index).name()).integer(0).count(0);
            writer.integer(type.oid()).count(type.length()).integer(type.modifier());
            writer.count(formatCodes.isBinary(index) ? 1 : 0);
        }
        writer.end();
    }

    private void execute(FrontendMessage message) throws IOException {
        String name = message.text();
        int limit = message.integer();
        message.end();
        send(registry.portal(name), limit > 0 ? limit : Long.MAX_VALUE);
    }

    private void send(Portal portal, long limit) throws IOException {
        ResultRows rows = portal.start(session);
        List<Column> columns = portal.columns(rows);
        long count = 0;
        for (; count < limit && rows.hasNext(); count++) {
            List<@Nullable Object> row = rows.next();
            writer.begin('D').count(columns.size());
            for (int index = 0; index < columns.size(); index++) {
                Object value = row.get(index);
                if (value == null) {
                    writer.integer(-1);
                } else {
                    byte[] bytes = ValueEncoder.encode(
                            columns.get(index).type(), value, portal.formats().isBinary(index));
                    writer.integer(bytes.length).bytes(bytes);
                }
            }
            writer.end();
            messageChannel.flushIfFull();
        }
        String tag = rows.tag(count);
        if (rows.hasNext()) {
            writer.begin('s').end();
        } else if (tag.isEmpty()) {
            writer.begin('I').end();
        } else {
            writer.begin('C').text(tag).end();
        }
        session.rests();
    }

    private void close(FrontendMessage message) {
        boolean statement = namesStatement(message);
        String name = message.text();
        message.end();
        if (statement) {
            registry.closeStatement(name);
        } else {
            registry.closePortal(name);
        }
        writer.begin('3').end();
    }
}
