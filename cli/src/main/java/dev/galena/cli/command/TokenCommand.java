package dev.galena.cli.command;

import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TextTable;
import dev.galena.server.auth.Token;
import dev.galena.server.auth.TokenStore;
import dev.galena.server.auth.User;
import dev.galena.server.auth.UserStore;
import dev.galena.server.format.JsonObject;
import dev.galena.server.project.ServerStore;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "token",
        description = "Manages the tokens with which schedulers and BI tools log in to the server.",
        footer = {
            "  galena token add dashboards superset --days 180",
            "  galena token list",
            "  galena token revoke dashboards superset"
        })
final class TokenCommand extends Subcommand {
    private enum Action {
        LIST,
        ADD,
        REVOKE
    }

    @Parameters(index = "0", paramLabel = "ACTION", description = "list, add or revoke.")
    private Action action;

    @Parameters(index = "1", arity = "0..1", paramLabel = "USER", description = "Whose token it is.")
    private @Nullable String owner;

    @Parameters(index = "2", arity = "0..1", paramLabel = "NAME", description = "The token's name.")
    private @Nullable String name;

    @Option(
            names = "--days",
            paramLabel = "N",
            description = "How long a new token lasts. Default: " + TokenStore.DEFAULT_DAYS + ".")
    private @Nullable Integer days;

    @Override
    int run(CommandContext context) {
        if ((name == null) != (action == Action.LIST) || (days != null && action != Action.ADD)) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT, "Write list [USER], add USER NAME [--days N], or revoke USER NAME.");
        }
        try (ServerStore store = ServerStore.of(context.project())) {
            TokenStore tokens = new TokenStore(store, Clock.systemUTC());
            Optional<User> user = Optional.ofNullable(owner).map(new UserStore(store)::require);
            CommandAudit audit = new CommandAudit(store, context.streams());
            Optional<String> secret = Optional.empty();
            if (action == Action.ADD) {
                TokenStore.Created created = tokens.create(
                        user.orElseThrow(),
                        Objects.requireNonNull(name),
                        Objects.requireNonNullElse(days, TokenStore.DEFAULT_DAYS));
                audit.record("token_created", created.token().auditDetails());
                secret = Optional.of(created.secret());
            } else if (action == Action.REVOKE) {
                Token token = require(tokens, user.orElseThrow(), Objects.requireNonNull(name));
                tokens.revoke(token);
                audit.record("token_revoked", token.auditDetails());
            }
            print(context, user.map(User::name).map(tokens::of).orElseGet(tokens::all), secret);
        }
        return 0;
    }

    private static Token require(TokenStore tokens, User user, String name) {
        List<Token> own = tokens.of(user.name());
        return own.stream()
                .filter(token -> token.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new GalenaException(
                        ErrorCode.INVALID_ARGUMENT,
                        user.name() + " has no token \"" + name + "\"."
                                + NameSuggestions.didYouMean(
                                        name, own.stream().map(Token::name).toList())));
    }

    private static void print(CommandContext context, List<Token> tokens, Optional<String> secret) {
        StandardStreams streams = context.streams();
        Instant now = Instant.now();
        if (context.wantsJson()) {
            context.print(new JsonObject()
                    .put("tokens", tokens, token -> token.json(now))
                    .put("token", secret));
        } else if (tokens.isEmpty()) {
            streams.println("No tokens.");
        } else {
            new TextTable(streams, TextTable.left("user", "token", "status", "expires"))
                    .print(tokens.stream()
                            .map(token -> List.of(
                                    token.user(),
                                    token.name(),
                                    token.status(now).word(),
                                    token.expiresAt().toString()))
                            .toList());
            secret.ifPresent(text -> streams.println("The token is " + text + "\nIt is shown only now."));
        }
    }
}
