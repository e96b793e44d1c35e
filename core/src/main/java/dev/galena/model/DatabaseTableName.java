package dev.galena.model;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The name of a database's table, such as {@code public.shops} or {@code sales."Order Lines"}.
 *
 * @param value the name as written
 */
public record DatabaseTableName(String value, List<Part> parts) {
    private static final String PART = "\"((?:[^\"\\x00]|\"\")++)\"|`([^`\\x00]++)`|([^.\"`\\x00]++)";
    private static final Pattern ONE = Pattern.compile(PART);
    private static final Pattern WHOLE = Pattern.compile("(?:" + PART + ")(?:\\.(?:" + PART + ")){0,2}");

    /** One part, without its quotes. The database decides the case of a part that had none. */
    public record Part(String text, boolean quoted) {}

    /** Absent unless the text is one to three parts, with dots between them. */
    public static Optional<DatabaseTableName> parse(String text) {
        return Optional.of(text)
                .filter(WHOLE.asMatchPredicate())
                .map(name -> new DatabaseTableName(
                        name,
                        ONE.matcher(name)
                                .results()
                                .map(part -> part.group(1) != null
                                        ? new Part(part.group(1).replace("\"\"", "\""), true)
                                        : part.group(2) != null
                                                ? new Part(part.group(2), true)
                                                : new Part(part.group(3), false))
                                .toList()));
    }
}
