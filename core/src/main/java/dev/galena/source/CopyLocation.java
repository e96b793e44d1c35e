package dev.galena.source;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The location of one partition of a database table's copy. Its text form is part of the storage format.
 *
 * @param table the connection and the table, such as {@code erp/public.payments}
 * @param partition such as {@code 2024-01-03}
 * @param generation changes whenever the partition loses rows. So a period that was built from those rows has lost
 *     its location, however many rows arrive later.
 */
public record CopyLocation(String table, String partition, String generation) {
    private static final String PREFIX = "jdbc:";
    private static final Pattern FORM = Pattern.compile("(?s)" + PREFIX + "(.+)/([\\w-]+)@([0-9a-f]{8})");

    /** Absent for any other location, such as a file's. */
    public static Optional<CopyLocation> parse(String location) {
        if (!location.startsWith(PREFIX)) {
            return Optional.empty();
        }
        Matcher parts = FORM.matcher(location);
        return parts.matches()
                ? Optional.of(new CopyLocation(parts.group(1), parts.group(2), parts.group(3)))
                : Optional.empty();
    }

    /** As users see it, without the generation. */
    public String describe() {
        return table + "/" + partition;
    }

    /** The table, and the partition's month if its name starts with one. That stays when the grain changes. */
    public String month() {
        return partition.matches("\\d{4}-\\d\\d.*") ? table + "/" + partition.substring(0, "2024-01".length()) : table;
    }

    public String text() {
        return PREFIX + describe() + "@" + generation;
    }
}
