package dev.galena.measure;

import dev.galena.engine.SqlWithFiles;
import dev.galena.sql.Dialect;
import dev.galena.sql.Digests;
import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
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

    /**
     * A query for the {@code value} and {@code number} of each distinct key of some rows. Values that the files lack
     * are numbered from {@code firstNumber + size} on.
     */
    public SqlWithFiles numberingQuery(String keyColumn, String rows, List<Path> files, long size) {
        return lookupQuery(
                distinctValuesQuery(keyColumn, rows), files, (firstNumber + size - 1) + " + row_number() OVER ()");
    }

    /**
     * A query that adds a {@code number} to distinct values. A value that the files hold keeps its number. The others
     * get that of {@code newNumber}, a window function over just those.
     */
    public static SqlWithFiles lookupQuery(String values, List<Path> files, String newNumber) {
        String fresh = "SELECT value, " + newNumber + " AS number FROM ";
        if (files.isEmpty()) {
            return SqlWithFiles.of(fresh + "(" + values + ")");
        }
        return StoredParquet.read(files)
                .map(entries -> "WITH found AS MATERIALIZED (SELECT value, number FROM (" + values + ") LEFT JOIN "
                        + entries
                        + " USING (value)) SELECT value, number FROM found WHERE number IS NOT NULL UNION ALL " + fresh
                        + "found WHERE number IS NULL");
    }

    /** A query for each distinct key of some rows, as {@code value}. */
    public static String distinctValuesQuery(String keyColumn, String rows) {
        return "SELECT DISTINCT " + keyColumn + " AS value FROM " + rows + " WHERE " + keyColumn + " IS NOT NULL";
    }
}
