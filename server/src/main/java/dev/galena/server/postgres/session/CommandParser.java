package dev.galena.server.postgres.session;

import dev.galena.server.postgres.session.SessionCommand.Utility;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Token;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Parses the commands that act on the session, such as BEGIN and SET. Any other statement is passed on as a query. */
final class CommandParser {
    private final String sql;
    private final List<Token> tokens;
    private final TokenReader reader;

    CommandParser(String sql, List<Token> tokens) {
        this.sql = sql;
        this.tokens = tokens;
        reader = new TokenReader(sql, tokens);
    }

    SessionCommand parse() {
        if (tokens.isEmpty()) {
            return new Utility(session -> "", true);
        }
        Token first = reader.next();
        SessionCommand command = switch (first.kind() == Token.Kind.WORD ? first.value() : "") {
            case "begin" -> begin("BEGIN");
            case "start" -> begin("START TRANSACTION");
            case "commit", "end" -> end(true);
            case "rollback", "abort" -> end(false);
            case "savepoint" ->
                named("SAVEPOINT", (session, name) -> session.transaction().save(name));
            case "release" -> {
                reader.take("savepoint");
                yield named("RELEASE", (session, name) -> session.transaction().release(name));
            }
            case "set" -> set();
            case "reset" -> reset();
            case "show" -> show();
            case "discard" -> discard();
            case "deallocate" -> deallocate();
            case "unlisten" -> {
                reader.next();
                yield Utility.of("UNLISTEN", session -> {});
            }
            case "declare" -> CursorCommands.declare(reader);
            case "fetch" -> CursorCommands.fetch(reader);
            case "move" -> CursorCommands.move(reader);
            case "close" -> CursorCommands.close(reader);
            case "explain" -> ExplainPlanCommand.parse(reader);
            default -> new SelectCommand(sql, tokens);
        };
        if (!(command instanceof SelectCommand)) {
            reader.requireEnd();
        }
        return command;
    }

    private SessionCommand named(String tag, BiConsumer<PostgresSession, String> effect) {
        String name = reader.name();
        return Utility.of(tag, session -> effect.accept(session, name));
    }

    private SessionCommand begin(String tag) {
        reader.takeAny("transaction", "work");
        Consumer<PostgresSession> modes = modes();
        return Utility.of(tag, modes.andThen(session -> session.transaction().begin()));
    }

    /** Of a transaction's modes, only its isolation could matter. */
    private Consumer<PostgresSession> modes() {
        String level = "read committed";
        while (!reader.isAtEnd()) {
            if (reader.take("isolation", "level")) {
                level = reader.take("serializable") ? "serializable" : reader.name() + " " + reader.name();
            } else if (!reader.take("read", "only")
                    && !reader.take("read", "write")
                    && !reader.take("not", "deferrable")
                    && !reader.takeAny("deferrable", ",")) {
                throw reader.unexpected();
            }
        }
        String isolation = level;
        return session -> session.settings().set(SessionSetting.named(SessionSetting.ISOLATION), isolation, false);
    }

    private SessionCommand end(boolean commit) {
        reader.takeAny("transaction", "work");
        if (!commit && reader.take("to")) {
            reader.take("savepoint");
            String name = reader.name();
            return new Utility(session -> session.transaction().rollBackTo(name), true);
        }
        boolean chain = !reader.take("and", "no", "chain") && reader.take("and", "chain");
        return new Utility(session -> session.transaction().end(commit, chain), true);
    }

    private SessionCommand set() {
        if (reader.take("session", "characteristics", "as", "transaction") || reader.take("transaction")) {
            return Utility.of("SET", modes());
        }
        boolean local = reader.take("local");
        if (!reader.peek("session", "authorization")) {
            reader.take("session");
        }
        boolean zone = reader.peek("time", "zone");
        String name = settingName();
        reader.takeAny("to", "=");
        if (reader.take("default") || (zone && reader.take("local"))) {
            return Utility.of("SET", session -> session.settings().reset(SessionSetting.named(name), local));
        }
        String value = zone && reader.peek("interval") ? intervalValue() : settingValue();
        return Utility.of("SET", session -> session.settings().set(SessionSetting.named(name), value, local));
    }

    private String intervalValue() {
        return Token.of(reader.rest()).stream().map(Token::text).collect(Collectors.joining(" "));
    }

    private String settingValue() {
        StringBuilder value = new StringBuilder();
        do {
            Token part = reader.next();
            // Some drivers quote every string as E'...'. Without a backslash that is a plain string.
            boolean plain =
                    part.kind() == Token.Kind.SPECIAL_STRING && part.text().matches("[eE]'[^\\\\]*");
            value.append(
                    part.is(",")
                            ? ", "
                            : plain ? new Token(Token.Kind.STRING, part.text().substring(1), 0).value() : part.value());
        } while (!reader.isAtEnd());
        return value.toString();
    }

    private String settingName() {
        if (reader.take("time", "zone")) {
            return SessionSetting.ZONE;
        }
        if (reader.take("transaction", "isolation", "level")) {
            return SessionSetting.ISOLATION;
        }
        if (reader.take("session", "authorization")) {
            return SessionSetting.USER;
        }
        StringBuilder name = new StringBuilder(
                reader.take("names") ? "client_encoding" : reader.take("schema") ? "search_path" : reader.name());
        while (reader.take(".")) {
            name.append('.').append(reader.name());
        }
        return name.toString();
    }

    private SessionCommand reset() {
        if (reader.take("all")) {
            return Utility.of("RESET", session -> session.settings().resetAll());
        }
        String name = settingName();
        return Utility.of("RESET", session -> session.settings().reset(SessionSetting.named(name), false));
    }

    private SessionCommand show() {
        if (reader.peek("tables")) {
            return new SelectCommand(sql, tokens);
        }
        if (reader.take("all")) {
            return (session, arguments, cancellation) -> ResultRows.ofTexts(
                    List.of("name", "setting", "description"),
                    "SHOW",
                    session.settings().all().entrySet().stream()
                            .map(entry -> List.of(
                                    entry.getKey(),
                                    entry.getValue(),
                                    SessionSetting.named(entry.getKey()).hint())));
        }
        String name = settingName();
        return (session, arguments, cancellation) -> {
            SessionSetting setting = SessionSetting.named(name);
            return ResultRows.ofTexts(
                    List.of(setting.name()),
                    "SHOW",
                    Stream.of(List.of(session.settings().value(setting))));
        };
    }

    private SessionCommand discard() {
        if (reader.takeAny("plans", "sequences", "temp", "temporary")) {
            return Utility.of("DISCARD", session -> {});
        }
        if (!reader.take("all")) {
            throw reader.unexpected();
        }
        return Utility.of("DISCARD ALL", session -> {
            if (session.transaction().status() != 'I') {
                throw new PostgresException(SqlState.ACTIVE_TRANSACTION, "DISCARD ALL cannot run in a transaction.");
            }
            session.registry().closePortals(portal -> true);
            session.registry().closeStatements();
            session.settings().resetAll();
        });
    }

    private SessionCommand deallocate() {
        reader.take("prepare");
        if (reader.take("all")) {
            return Utility.of("DEALLOCATE ALL", session -> session.registry().closeStatements());
        }
        return named("DEALLOCATE", (session, name) -> {
            session.registry().statement(name);
            session.registry().closeStatement(name);
        });
    }
}
