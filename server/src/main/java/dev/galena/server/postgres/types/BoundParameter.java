package dev.galena.server.postgres.types;

import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A parameter's value.
 *
 * @param value as a {@code QueryRequest} takes it
 * @param type absent for text, whose type is inferred from where it is used, as for a quoted literal
 */
public record BoundParameter(@Nullable Object value, Optional<SqlType> type) {
    public static BoundParameter untyped(@Nullable String text) {
        return new BoundParameter(text, Optional.empty());
    }

    /** The statement's text for it, with a cast if its Java value does not tell its type. */
    public String placeholder(String name) {
        return type.isPresent() && (value == null || value instanceof String) ? Sql.cast(name, type.get()) : name;
    }

    /** About how many characters it takes in a statement. */
    public int length() {
        return value instanceof String text ? text.length() : Long.BYTES;
    }

    /** As a constant in SQL. */
    public String literal() {
        String text = value == null ? "NULL" : Sql.text(value.toString());
        return type.map(known -> Sql.cast(text, known)).orElse(text);
    }
}
