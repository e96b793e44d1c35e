package dev.galena.source;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The location of a slice of a table that has a log. Such a slice stands for a group of files in one period, so that
 * the catalog does not grow with the number of files. Its text form is part of the storage format.
 *
 * @param position the commits that wrote the group
 * @param index the id of the index that made the group
 * @param sequence the update of that index that first saw the group's newest rows
 * @param group the group's own id
 */
public record LoggedLocation(LogPosition position, String index, long sequence, String group) {
    private static final String MARK = " #log.";
    private static final Pattern FORM =
            Pattern.compile("(?s)(.*?) of (.*)" + Pattern.quote(MARK) + "(\\w+)\\.(\\w+)\\.(\\d{1,18})\\.(\\w+)");

    /** Absent for any other location, such as a file's. */
    public static Optional<LoggedLocation> parse(String location) {
        if (!location.contains(MARK)) {
            return Optional.empty();
        }
        Matcher parts = FORM.matcher(location);
        return parts.matches()
                ? Optional.of(new LoggedLocation(
                        new LogPosition(parts.group(2), parts.group(3), parts.group(1)),
                        parts.group(4),
                        Long.parseLong(parts.group(5)),
                        parts.group(6)))
                : Optional.empty();
    }

    /** The {@link LogPosition#tableId} of a location, if it has one. */
    public static Optional<String> tableId(String location) {
        return parse(location).map(logged -> logged.position.tableId());
    }

    /** Any location, as users see it. */
    public static String describe(String location) {
        return parse(location)
                .map(logged -> logged.position.describe())
                .or(() -> CopyLocation.parse(location).map(CopyLocation::describe))
                .orElse(location);
    }

    public String text() {
        return position.describe() + MARK + position.tableId() + "." + index + "." + sequence + "." + group;
    }
}
