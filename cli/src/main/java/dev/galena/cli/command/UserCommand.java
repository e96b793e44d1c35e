package dev.galena.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TextTable;
import dev.galena.server.auth.ProviderIdentity;
import dev.galena.server.auth.RandomTokens;
import dev.galena.server.auth.Role;
import dev.galena.server.auth.Token;
import dev.galena.server.auth.TokenStore;
import dev.galena.server.auth.User;
import dev.galena.server.auth.UserStore;
import dev.galena.server.format.JsonObject;
import dev.galena.server.project.ServerStore;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "user",
        description = "Manages who can log in to the server. A running server sees a change within a second.",
        footer = {
            "  galena user add dashboards --group east",
            "  galena user add scheduler --role operator --password-stdin",
            "  galena user groups dashboards east west",
            "  galena user list"
        })
final class UserCommand extends Subcommand {
    private enum Action {
        LIST,
        ADD,
        PASSWORD,
        ROLE,
        GROUPS,
        REMOVE
    }

    @Parameters(index = "0", paramLabel = "ACTION", description = "list, add, password, role, groups or remove.")
    private Action action;

    @Parameters(index = "1", arity = "0..1", paramLabel = "NAME", description = "The user's name.")
    private @Nullable String name;

    @Parameters(index = "2..*", paramLabel = "GROUP", description = "For groups: all of the user's groups, or none.")
    private List<String> groups = new ArrayList<>();

    @Option(names = "--group", paramLabel = "GROUP", description = "A group of the new user. Repeat it for more.")
    private List<String> initialGroups = new ArrayList<>();

    @Option(
            names = "--role",
            paramLabel = "ROLE",
            description = "reader (the default) or operator, who can also run jobs.")
    private @Nullable Role role;

    @Option(
            names = "--password-stdin",
            description = "Reads the password from standard input. Otherwise one is made up, and shown once.")
    private boolean readsPassword;

    @Override
    int run(CommandContext context) {
        boolean setsPassword = action == Action.ADD || action == Action.PASSWORD;
        if ((name == null) != (action == Action.LIST)
                || (!groups.isEmpty() && action != Action.GROUPS)
                || (!initialGroups.isEmpty() && action != Action.ADD)
                || (readsPassword && !setsPassword)
                || (action != Action.ADD && (role != null) != (action == Action.ROLE))) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Write list, add NAME [--role ROLE] [--group GROUP], password NAME, role NAME --role ROLE,"
                            + " groups NAME GROUP..., or remove NAME.");
        }
        String user = Objects.requireNonNullElse(name, "");
        Role chosen = Objects.requireNonNullElse(role, Role.READER);
        try (ServerStore store = ServerStore.of(context.project())) {
            UserStore users = new UserStore(store);
            String password = readsPassword ? readPassword(context.streams()) : RandomTokens.token();
            List<Token> tokens = new TokenStore(store, Clock.systemUTC()).of(user);
            CommandAudit audit = new CommandAudit(store, context.streams());
            switch (action) {
                case LIST -> {}
                case ADD -> {
                    initialGroups.forEach(UserStore::groupName);
                    users.add(user, chosen, password);
                    users.setGroups(user, initialGroups);
                }
                case PASSWORD -> users.setPassword(user, password);
                case ROLE -> users.setRole(user, chosen);
                case GROUPS -> users.setGroups(user, groups);
                case REMOVE -> users.remove(user);
            }
            record(audit, User.fold(user), users.find(user));
            if (action == Action.PASSWORD || action == Action.REMOVE) {
                for (Token token : tokens) {
                    audit.record("token_revoked", token.auditDetails());
                    context.streams().printError("The token \"" + token.name() + "\" is revoked.");
                }
            }
            print(context, users.all(), Optional.of(password).filter(generated -> setsPassword && !readsPassword));
        }
        return 0;
    }

    private void record(CommandAudit audit, String target, Optional<User> now) {
        JsonObject details = new JsonObject().put("target", target);
        now.ifPresent(user -> details.put("role", user.role().word()).put("groups", List.copyOf(user.groups())));
        switch (action) {
            case LIST -> {}
            case ADD -> audit.record("user_added", details);
            case PASSWORD -> audit.record("password_changed", details);
            case ROLE -> audit.record("role_changed", details);
            case GROUPS -> audit.record("groups_changed", details);
            case REMOVE -> audit.record("user_removed", details);
        }
    }

    private static String readPassword(StandardStreams streams) {
        try {
            return Objects.requireNonNullElse(
                    new BufferedReader(new InputStreamReader(streams.input(), UTF_8)).readLine(), "");
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    private static void print(CommandContext context, List<User> users, Optional<String> password) {
        StandardStreams streams = context.streams();
        if (context.wantsJson()) {
            context.print(new JsonObject()
                    .put(
                            "users",
                            users,
                            user -> new JsonObject()
                                    .put("name", user.name())
                                    .put("role", user.role().word())
                                    .put("groups", List.copyOf(user.groups()))
                                    .put("provider", user.provider().map(ProviderIdentity::issuer)))
                    .put("password", password));
        } else if (users.isEmpty()) {
            streams.println("No users. `galena serve` makes admin when it starts.");
        } else {
            new TextTable(streams, TextTable.left("user", "role", "groups", "login"))
                    .print(users.stream()
                            .map(user -> List.of(
                                    user.name(),
                                    user.role().word(),
                                    String.join(", ", user.groups()),
                                    user.provider()
                                            .map(ProviderIdentity::issuer)
                                            .orElse("password")))
                            .toList());
            password.ifPresent(text -> streams.println("The password is " + text + "\nIt is shown only now."));
        }
    }
}
