package dev.galena.server.postgres.session;

import dev.galena.server.postgres.session.SessionCommand.Action;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Token;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Tells a statement's kind by its first words. Whatever is not about the session is a query, for DuckDB to judge. */
final class CommandParser {
    private final String sql;
    private final List<Token> tokens;
    private final TokenReader tokenReader;

    CommandParser(String sql, List<Token> tokens) {
        this.sql = sql;
        this.tokens = tokens;
        tokenReader = new TokenReader(sql, tokens);
    }

    SessionCommand parse() {
        if (tokens.isEmpty()) {
            return new Action(session -> "", true);
        }
        Token first = tokenReader.next();
        SessionCommand command = switch (first.kind() == Token.Kind.WORD ? first.value() : "") {
            case "begin" -> begin("BEGIN");
            case "start" -> begin("START TRANSACTION");
            case "commit", "end" -> end(true);
            case "rollback", "abort" -> end(false);
            case "savepoint" ->
                named("SAVEPOINT", (session, name) -> session.transaction().save(name));
            case "release" -> {
                tokenReader.take("savepoint");
                yield named("RELEASE", (session, name) -> session.transaction().release(name));
            }
            case "set" -> set();
            case "reset" -> reset();
            case "show" -> show();
            case "discard" -> discard();
            case "deallocate" -> deallocate();
            case "unlisten" -> {
                tokenReader.next();
                yield Action.of("UNLISTEN", session -> {});
            }
            case "declare" -> CursorCommands.declare(tokenReader);
            case "fetch" -> CursorCommands.fetch(tokenReader);
            case "move" -> CursorCommands.move(tokenReader);
            case "close" -> CursorCommands.close(tokenReader);
            case "explain" -> ExplainAction.parse(tokenReader);
            default -> new SelectAction(sql, tokens);
        };
        if (!(command instanceof SelectAction)) {
            tokenReader.end();
        }
        return command;
    }

    private SessionCommand named(String tag, BiConsumer<PostgresSession, String> effect) {
        String name = tokenReader.name();
        return Action.of(tag, session -> effect.accept(session, name));
    }

    private SessionCommand begin(String tag) {
        tokenReader.takeAny("transaction", "work");
        Consumer<PostgresSession> modes = modes();
        return Action.of(tag, modes.andThen(session -> session.transaction().begin()));
    }

    /** Of a transaction's modes, only its isolation could matter. */
    private Consumer<PostgresSession> modes() {
        String level = "read committed";
        while (!tokenReader.isAtEnd()) {
            if (tokenReader.take("isolation", "level")) {
                level = tokenReader.take("serializable")
                        ? "serializable"
                        : tokenReader.name() + " " + tokenReader.name();
            } else if (!tokenReader.take("read", "only")
                    && !tokenReader.take("read", "write")
                    && !tokenReader.take("not", "deferrable")
                    && !tokenReader.takeAny("deferrable", ",")) {
                throw tokenReader.unexpected();
            }
        }
        String isolation = level;
        return session -> session.settings().set(SessionSetting.named(SessionSetting.ISOLATION), isolation, false);
    }

    private SessionCommand end(boolean commit) {
        tokenReader.takeAny("transaction", "work");
        if (!commit && tokenReader.take("to")) {
            tokenReader.take("savepoint");
            String name = tokenReader.name();
            return new Action(session -> session.transaction().rollBackTo(name), true);
        }
        boolean chain = !tokenReader.take("and", "no", "chain") && tokenReader.take("and", "chain");
        return new Action(session -> session.transaction().end(commit, chain), true);
    }

    private SessionCommand set() {
        if (tokenReader.take("session", "characteristics", "as", "transaction") || tokenReader.take("transaction")) {
            return Action.of("SET", modes());
        }
        boolean local = tokenReader.take("local");
        if (!tokenReader.see("session", "authorization")) {
            tokenReader.take("session");
        }
        String name = settingName();
        tokenReader.takeAny("to", "=");
        if (tokenReader.take("default")) {
            return Action.of("SET", session -> session.settings().reset(SessionSetting.named(name), local));
        }
        StringBuilder value = new StringBuilder();
        do {
            Token part = tokenReader.next();
            value.append(part.is(",") ? ", " : part.value());
        } while (!tokenReader.isAtEnd());
        return Action.of("SET", session -> session.settings().set(SessionSetting.named(name), value.toString(), local));
    }

    private String settingName() {
        if (tokenReader.take("time", "zone")) {
            return SessionSetting.ZONE;
        }
        if (tokenReader.take("transaction", "isolation", "level")) {
            return SessionSetting.ISOLATION;
        }
        if (tokenReader.take("session", "authorization")) {
            return SessionSetting.USER;
        }
        StringBuilder name = new StringBuilder(
                tokenReader.take("names")
                        ? "client_encoding"
                        : tokenReader.take("schema") ? "search_path" : tokenReader.name());
        while (tokenReader.take(".")) {
            name.append('.').append(tokenReader.name());
        }
        return name.toString();
    }

    private SessionCommand reset() {
        if (tokenReader.take("all")) {
            return Action.of("RESET", session -> session.settings().resetAll());
        }
        String name = settingName();
        return Action.of("RESET", session -> session.settings().reset(SessionSetting.named(name), false));
    }

    private SessionCommand show() {
        if (tokenReader.see("tables")) {
            return new SelectAction(sql, tokens);
        }
        if (tokenReader.take("all")) {
            return (session, arguments, cancellation) -> ResultRows.ofTexts(
                    List.of("name", "setting", "description"),
                    "SHOW",
                    session.settings().all().entrySet().stream()
                            .map(entry -> List.of(
                                    entry.getKey(),
                                    entry.getValue(),
                                    SessionSetting.named(entry.getKey()).why())));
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
        if (tokenReader.takeAny("plans", "sequences", "temp", "temporary")) {
            return Action.of("DISCARD", session -> {});
        }
        if (!tokenReader.take("all")) {
            throw tokenReader.unexpected();
        }
        return Action.of("DISCARD ALL", session -> {
            if (session.transaction().status() != 'I') {
                throw new PostgresException(SqlState.ACTIVE_TRANSACTION, "DISCARD ALL cannot run in a transaction.");
            }
            session.handles().closePortals(portal -> true);
            session.handles().closeStatements();
            session.settings().resetAll();
        });
    }

    private SessionCommand deallocate() {
        tokenReader.take("prepare");
        if (tokenReader.take("all")) {
            return Action.of("DEALLOCATE ALL", session -> session.handles().closeStatements());
        }
        return named("DEALLOCATE", (session, name) -> {
            session.handles().statement(name);
            session.handles().closeStatement(name);
        });
    }
}
