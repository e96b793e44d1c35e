package dev.galena.server.postgres.types;

import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The text of an array of one dimension, such as <code>{1,NULL,"a b"}</code>. */
final class ArrayText {
    private static final Pattern NEEDS_QUOTES = Pattern.compile("(?i)[{},\"\\\\\\s]|^(null)?$");

    private ArrayText() {}

    static String write(List<@Nullable String> elements) {
        return elements.stream()
                .map(element ->
                        element == null ? "NULL" : NEEDS_QUOTES.matcher(element).find() ? quoted(element) : element)
                .collect(Collectors.joining(",", "{", "}"));
    }

    /** Quotes an element for a PostgreSQL array or a DuckDB list. */
    static String quoted(String element) {
        return '"' + element.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    private static boolean isArray(String text) {
        return text.startsWith("{") && text.endsWith("}");
    }

    static List<@Nullable String> parse(String text) {
        if (!isArray(text)) {
            throw new IllegalArgumentException();
        }
        List<@Nullable String> elements = new ArrayList<>();
        String inside = text.substring(1, text.length() - 1).strip();
        StringBuilder element = new StringBuilder();
        boolean inQuotes = false;
        // The element's length up to its last quote or escape, or -1 if it has none. That part keeps its spaces, and a
        // quoted "NULL" is text.
        int literal = -1;
        for (int position = 0; position <= inside.length() && !inside.isEmpty(); position++) {
            char character = position < inside.length() ? inside.charAt(position) : ',';
            if (character == '\\' && position + 1 < inside.length()) {
                literal = element.append(inside.charAt(++position)).length();
            } else if (character == '"') {
                inQuotes = !inQuotes;
                literal = element.length();
            } else if (!inQuotes && character == '{') {
                throw manyDimensions();
            } else if (!inQuotes && character == ',') {
                int kept = Math.max(0, literal);
                String whole =
                        element.substring(0, kept) + element.substring(kept).stripTrailing();
                elements.add(literal < 0 && whole.equalsIgnoreCase("NULL") ? null : whole);
                element.setLength(0);
                literal = -1;
            } else if (inQuotes || !element.isEmpty() || !Character.isWhitespace(character)) {
                element.append(character);
            }
        }
        if (inQuotes) {
            throw new IllegalArgumentException();
        }
        return elements;
    }

    static PostgresException manyDimensions() {
        return new PostgresException(SqlState.NOT_SUPPORTED, "An array may have only one dimension.");
    }
}
