package dev.galena.source.jdbc;

import dev.galena.sql.SqlType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A column of a database table, and how its values travel: the database gives them as text, and DuckDB parses that.
 *
 * @param sourceType the type's name in the database
 * @param type its type in the copy. It is absent for a decimal whose scale must be found from its values.
 * @param selected the database's SQL for the value
 * @param hashed the database's SQL for the value's part of a row's hash
 * @param parsing turns DuckDB's SQL for the text into SQL that can be cast to the type
 */
record DatabaseColumn(
        String name,
        String sourceType,
        Optional<SqlType> type,
        String selected,
        String hashed,
        ValueReader reader,
        UnaryOperator<String> parsing) {
    static final int MAX_DIGITS = 38;
    static final SqlType SMALLINT = new SqlType("SMALLINT");
    static final SqlType TIME = new SqlType("TIME");
    static final SqlType UUID = new SqlType("UUID");

    /** Reads a value as text. */
    @FunctionalInterface
    interface ValueReader {
        @Nullable
        String read(ResultSet row, int position) throws SQLException;
    }

    static DatabaseColumn ofText(
            String name, String sourceType, Optional<SqlType> type, String selected, String hashed) {
        return new DatabaseColumn(
                name, sourceType, type, selected, hashed, ResultSet::getString, UnaryOperator.identity());
    }

    static DatabaseColumn ofBytes(String name, String sourceType, String selected, String hashed) {
        return new DatabaseColumn(
                name,
                sourceType,
                Optional.of(SqlType.BLOB),
                selected,
                hashed,
                (row, position) -> {
                    byte[] bytes = row.getBytes(position);
                    return bytes == null ? null : HexFormat.of().formatHex(bytes);
                },
                text -> "unhex(" + text + ")");
    }

    /** The type of a decimal, if DuckDB has it. */
    static Optional<SqlType> decimal(int precision, int scale) {
        return precision >= 1 && precision <= MAX_DIGITS && scale >= 0 && scale <= precision
                ? Optional.of(SqlType.decimal(precision, scale))
                : Optional.empty();
    }

    DatabaseColumn withReader(ValueReader other) {
        return new DatabaseColumn(name, sourceType, type, selected, hashed, other, parsing);
    }

    DatabaseColumn withParsing(UnaryOperator<String> other) {
        return new DatabaseColumn(name, sourceType, type, selected, hashed, reader, other);
    }

    /** The column with a type that the model declares. As VARCHAR, it has the database's own text. */
    DatabaseColumn declaredAs(SqlType declared) {
        return new DatabaseColumn(
                name,
                sourceType,
                Optional.of(declared),
                selected,
                hashed,
                reader,
                declared.equals(SqlType.VARCHAR) ? UnaryOperator.identity() : parsing);
    }

    boolean has(SqlType other) {
        return type.equals(Optional.of(other));
    }

    boolean isTemporal() {
        return has(SqlType.DATE) || type.filter(SqlType::isTimestamp).isPresent();
    }
}
