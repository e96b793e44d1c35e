package dev.galena.model;

import dev.galena.sql.Sql;
import java.io.Serializable;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table in a Hive metastore. Its names are in lower case, and hold only letters, digits and underscores. */
public record HiveTableName(String database, String table) implements Serializable {
    /** The prefix that distinguishes a Hive table's location from a folder's. */
    public static final String PREFIX = "hive:";

    private static final Pattern FORM = Pattern.compile("(?:(\\w+)\\.)?(\\w+)");

    /** From {@code database.table}, or the name of a table in the default database. */
    public static Optional<HiveTableName> parse(String text) {
        Matcher parts = FORM.matcher(Sql.fold(text));
        return parts.matches()
                ? Optional.of(new HiveTableName(Objects.requireNonNullElse(parts.group(1), "default"), parts.group(2)))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return PREFIX + database + "." + table;
    }
}
