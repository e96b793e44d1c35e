package dev.galena.sql;

import java.nio.file.Path;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The one place where names and values become SQL text. */
public final class Sql {
    private static final Pattern GLOB_CHARACTER = Pattern.compile("[\\[*?]");

    private Sql() {}

    /** A quoted identifier. SQL has no way to write one that holds a NUL. */
    public static String name(String identifier) {
        if (identifier.indexOf('\0') >= 0) {
            throw new GalenaException(
                    ErrorCode.INVALID_VALUE,
                    "The name \"" + identifier.replace("\0", "\\0") + "\" holds a NUL character. Rename it.");
        }
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    public static String name(String qualifier, String identifier) {
        return name(qualifier) + '.' + name(identifier);
    }

    /** A string literal. */
    public static String text(String value) {
        String quoted = '\'' + value.replace("'", "''") + '\'';
        // A NUL would end the statement's text.
        return quoted.indexOf('\0') < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
    }

    /** A typed constant from its text form, or a typed NULL. */
    public static String value(Optional<String> text, SqlType type) {
        return cast(text.map(Sql::text).orElse("NULL"), type);
    }

    public static String cast(String sql, SqlType type) {
        return "CAST(" + sql + " AS " + type.name() + ")";
    }

    /**
     * A path as DuckDB's readers take it. They take names as globs, so special characters are escaped. Statements name
     * their files through {@code SqlWithFiles}, which calls this.
     */
    public static String file(Path path) {
        return text(GLOB_CHARACTER.matcher(path.toString()).replaceAll("[$0]"));
    }

    /** The SQL of each item, separated by commas. */
    public static <T> String list(Collection<T> items, Function<? super T, String> toSql) {
        return items.stream().map(toSql).collect(Collectors.joining(", "));
    }

    /** The conjunction of the conditions; true if there are none. */
    public static String and(Collection<String> conditions) {
        return conditions.isEmpty() ? "true" : "(" + String.join(") AND (", conditions) + ")";
    }

    /** A condition that is true if none of the values is NULL. */
    public static String noneNull(Collection<String> values) {
        return and(values.stream().map(value -> value + " IS NOT NULL").toList());
    }

    public static String unionAll(Collection<String> selects) {
        return "(" + String.join(") UNION ALL (", selects) + ")";
    }

    /** Folds a name to lower case as DuckDB does to compare names: only ASCII letters change. */
    public static String fold(String identifier) {
        char[] letters = identifier.toCharArray();
        for (int i = 0; i < letters.length; i++) {
            if (letters[i] >= 'A' && letters[i] <= 'Z') {
                letters[i] = Character.toLowerCase(letters[i]);
            }
        }
        return new String(letters);
    }

    public static boolean sameName(String first, String second) {
        return first.length() == second.length() && fold(first).equals(fold(second));
    }
}
