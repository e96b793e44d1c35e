package dev.galena.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TextTable;
import dev.galena.model.yaml.ModelReader;
import dev.galena.server.auth.RandomTokens;
import dev.galena.server.auth.Role;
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
            "  galena user add dashboards",
            "  galena user add scheduler --role operator --password-stdin",
            "  galena user list"
        })
public final class UserCommand extends Subcommand {
    private enum Action {
        LIST,
        ADD,
        PASSWORD,
        ROLE,
        REMOVE
    }

    @Parameters(index = "0", paramLabel = "ACTION", description = "list, add, password, role or remove.")
    private Action action;

    @Parameters(index = "1", arity = "0..1", paramLabel = "NAME", description = "The user's name.")
    private @Nullable String name;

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
    public int run(CommandContext context) {
        boolean setsPassword = action == Action.ADD || action == Action.PASSWORD;
        if ((name == null) != (action == Action.LIST)
                || (readsPassword && !setsPassword)
                || (action != Action.ADD && (role != null) != (action == Action.ROLE))) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Write list, add NAME [--role ROLE], password NAME, role NAME --role ROLE, or remove NAME.");
        }
        String user = Objects.requireNonNullElse(name, "");
        Role chosen = Objects.requireNonNullElse(role, Role.READER);
        try (ServerStore store = new ServerStore(ModelReader.read(context.project()))) {
            UserStore userStore = new UserStore(store);
            String password = readsPassword ? read(context.terminal()) : RandomTokens.word();
            switch (action) {
                case LIST -> {}
                case ADD -> userStore.add(user, chosen, password);
                case PASSWORD -> userStore.setPassword(user, password);
                case ROLE -> userStore.setRole(user, chosen);
                case REMOVE -> userStore.remove(user);
            }
            print(context, userStore.all(), Optional.of(password).filter(madeUp -> setsPassword && !readsPassword));
        }
        return 0;
    }

    private static String read(StandardStreams standardStreams) {
        try {
            return Objects.requireNonNullElse(
                    new BufferedReader(new InputStreamReader(standardStreams.input(), UTF_8)).readLine(), "");
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    private static void print(CommandContext context, List<User> users, Optional<String> password) {
        StandardStreams standardStreams = context.terminal();
        if (context.wantsJson()) {
            context.print(new JsonObject()
                    .put(
                            "users",
                            users,
                            user -> new JsonObject()
                                    .put("name", user.name())
                                    .put("role", user.role().word()))
                    .put("password", password));
        } else if (users.isEmpty()) {
            standardStreams.println("No users. `galena serve` makes admin when it starts.");
        } else {
            new TextTable(standardStreams, TextTable.left("user", "role"))
                    .print(users.stream()
                            .map(user -> List.of(user.name(), user.role().word()))
                            .toList());
            password.ifPresent(text -> standardStreams.println("The password is " + text + "\nIt is shown only now."));
        }
    }
}
