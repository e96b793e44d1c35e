package dev.galena.measure;

import dev.galena.engine.Engine;
import dev.galena.engine.SqlWithFiles;
import dev.galena.sql.Dialect;
import dev.galena.sql.Digests;
import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
import dev.galena.sql.Field;
import dev.galena.sql.SqlType;
import java.nio.file.Path;
import java.util.List;

/**
 * Gives each value of an expression a 32-bit number for bitmaps. Integers from 0 to 2^31 - 1 are their own numbers;
 * other values are looked up by their text in append-only files.
 *
 * @param key the text by which a row's value is looked up; NULL if it needs no lookup
 * @param directNumber a row's number if its value needs no lookup; else NULL
 * @param firstNumber the number of the first entry in the files
 */
public record GlobalDictionary(String id, Expression key, Expression directNumber, long firstNumber) {
    /** How many numbers a bitmap can hold. */
    public static final long CAPACITY = 1L << 32;

    static GlobalDictionary of(Expression value, SqlType type, Expression text, Dialect dialect) {
        if (!type.isInteger()) {
            return new GlobalDictionary(
                    Digests.name(ExpressionNormalizer.text(value), type.name()), text, Expression.Literal.NULL, 0);
        }
        // One dictionary for all widths of integer, so that a column may widen.
        String isSmall = "$1 BETWEEN 0 AND " + Integer.MAX_VALUE;
        return new GlobalDictionary(
                Digests.name(ExpressionNormalizer.text(value), "integer"),
                dialect.template("CASE WHEN NOT " + isSmall + " THEN $2 END", value, text),
                dialect.template("CASE WHEN " + isSmall + " THEN CAST($1 AS BIGINT) END", value),
                CAPACITY / 2);
    }

    /** Whether it numbers integers, of which the small ones can be read back from a bitmap. */
    public boolean holdsIntegers() {
        return firstNumber > 0;
    }

    /** A query for the {@code value} and {@code number} of each entry of some files. */
    public static SqlWithFiles entriesQuery(List<Path> files) {
        return files.isEmpty()
                ? SqlWithFiles.of(Engine.noRows(
                        List.of(new Field("value", SqlType.VARCHAR), new Field("number", SqlType.BIGINT))))
                : StoredParquet.read(files).map(from -> "SELECT value, number FROM " + from);
    }

    /** A query that numbers the distinct keys of some rows, after the {@code size} entries that the files hold. */
    public String newEntriesQuery(String key, String rows, long size) {
        return "SELECT value, " + (firstNumber + size - 1) + " + row_number() OVER () AS number FROM ("
                + distinctValuesQuery(key, rows) + ")";
    }

    /** A query for each distinct key of some rows, as {@code value}. */
    public static String distinctValuesQuery(String key, String rows) {
        return "SELECT DISTINCT " + key + " AS value FROM " + rows + " WHERE " + key + " IS NOT NULL";
    }
}
