package dev.galena.server.auth;

import dev.galena.catalog.SqliteDatabase;
import dev.galena.server.project.ServerStore;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The users of a project's server. The {@code galena user} commands may change them while the server runs. */
public final class UserStore {
    public static final String ADMIN = "admin";
    private static final int MIN_PASSWORD_LENGTH = 8;
    static final int MAX_PASSWORD_LENGTH = 1_024;
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.@-]{0,62}");
    private static final Pattern GROUP = Pattern.compile("\\P{Cc}{1,255}");

    private final SqliteDatabase database;

    public UserStore(ServerStore store) {
        database = store.database();
    }

    public List<User> all() {
        return database.run(handle -> handle.createQuery("""
                        SELECT name, role, (SELECT group_concat(name, char(10)) FROM user_groups WHERE user = users.name),
                            verifier
                        FROM users ORDER BY name""")
                .map((row, context) -> new User(
                        row.getString(1),
                        Role.valueOf(row.getString(2)),
                        row.getString(3) == null ? Set.of() : Set.of(row.getString(3).split("\n", -1)),
                        ScramVerifier.parse(row.getString(4))))
                .list());
    }

    public Optional<User> find(String name) {
        return all().stream()
                .filter(user -> user.name().equals(User.fold(name)))
                .findFirst();
    }

    public User require(String name) {
        return find(name)
                .orElseThrow(() -> new GalenaException(
                        ErrorCode.INVALID_ARGUMENT,
                        "There is no user \"" + name + "\"."
                                + NameSuggestions.didYouMean(
                                        name, all().stream().map(User::name).toList())));
    }

    public void add(String name, Role role, String password) {
        if (!NAME.matcher(name).matches()) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A user's name is up to 63 letters, digits and _ . @ -, so \"" + name + "\" will not do.");
        }
        if (change("INSERT OR IGNORE INTO users VALUES (?, ?, ?)", User.fold(name), role.name(), verifier(password))
                == 0) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The user \"" + User.fold(name) + "\" exists already. `galena user password` changes a password.");
        }
    }

    public void setPassword(String name, String password) {
        change(
                "UPDATE users SET verifier = ? WHERE name = ?",
                verifier(password),
                require(name).name());
    }

    public void setRole(String name, Role role) {
        change(
                "UPDATE users SET role = ? WHERE name = ?",
                role.name(),
                require(name).name());
    }

    /** Replaces a user's groups. */
    public void setGroups(String name, Collection<String> groups) {
        String user = require(name).name();
        List<String> folded = groups.stream().map(UserStore::groupName).distinct().toList();
        database.write(handle -> {
            handle.execute("DELETE FROM user_groups WHERE user = ?", user);
            folded.forEach(group -> handle.execute("INSERT INTO user_groups VALUES (?, ?)", user, group));
            return user;
        });
    }

    /** Checks a group's name, and returns it as it is stored. */
    public static String groupName(String name) {
        if (!GROUP.matcher(name).matches()) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A group's name is 1 to 255 characters on one line, so \"" + name + "\" will not do.");
        }
        return User.fold(name);
    }

    public void remove(String name) {
        String user = require(name).name();
        database.write(handle -> handle.execute("DELETE FROM user_groups WHERE user = ?", user)
                + handle.execute("DELETE FROM users WHERE name = ?", user));
    }

    /**
     * Makes sure that someone can log in. A given password becomes the admin's. Without one, a project that has no
     * operator gets an admin with a new password, which is returned.
     */
    public Optional<String> ensureAdmin(Optional<String> given) {
        Optional<User> admin = find(ADMIN);
        if (given.isEmpty() && (admin.isPresent() || all().stream().anyMatch(user -> user.role() == Role.OPERATOR))) {
            return Optional.empty();
        }
        String password = given.orElseGet(RandomTokens::token);
        requireLength("GALENA_ADMIN_PASSWORD", password);
        if (admin.isEmpty()) {
            add(ADMIN, Role.OPERATOR, password);
        } else if (!admin.get().verifier().matches(password)) {
            setPassword(ADMIN, password);
        }
        return given.isPresent() ? Optional.empty() : Optional.of(password);
    }

    private static String verifier(String password) {
        requireLength("A password", password);
        return ScramVerifier.of(password).text();
    }

    private static void requireLength(String what, String password) {
        if (password.length() < MIN_PASSWORD_LENGTH || password.length() > MAX_PASSWORD_LENGTH) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    what + " needs " + MIN_PASSWORD_LENGTH + " to " + MAX_PASSWORD_LENGTH + " characters.");
        }
    }

    private int change(String sql, Object... values) {
        return database.write(handle -> handle.execute(sql, values));
    }
}
