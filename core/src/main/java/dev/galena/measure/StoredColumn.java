package dev.galena.measure;

import dev.galena.model.StarSchema;
import dev.galena.sql.Digests;
import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.io.Serializable;
import java.util.regex.Pattern;

/**
 * A column of cuboid files.
 *
 * @param definition a prefix and a digest of its expression, which identify the column in every segment
 * @param reading a digest of the types and formats with which its inputs were read
 * @param encoding what two of its states must share to be merged, such as a dictionary's id; often empty
 */
public record StoredColumn(String definition, String reading, SqlType type, String encoding) implements Serializable {
    /** Types that Parquet would change, which are stored as text. */
    private static final Pattern STORED_AS_TEXT = Pattern.compile(
            "\\b(U?HUGEINT|INTERVAL|BIT|BIGNUM|VARINT|ENUM|TIME WITH|TIMESTAMP_M?S|UNION|TUPLE|NULL)\\b");

    public static final StoredColumn PERIOD = new StoredColumn("period", "", SqlType.INTEGER, "");

    /**
     * A column for a canonical expression. The prefix says what it holds, such as {@code sum}. The prefixes
     * {@code time}, {@code dim} and {@code join} mark the columns that cuboids group by.
     */
    public static StoredColumn of(
            String prefix, Expression expression, StarSchema star, SqlType type, String encoding) {
        return new StoredColumn(
                prefix + "_"
                        + Digests.name(ExpressionNormalizer.text(expression)).substring(0, 10),
                Digests.name(star.readingDigest(expression), type.name(), encoding)
                        .substring(0, 8),
                type,
                encoding);
    }

    /** Its name in files, which needs no quotes. Two columns with the same name have the same meaning and type. */
    public String name() {
        return reading.isEmpty() ? definition : definition + "_" + reading;
    }

    /** Whether a column of this name is one that cuboids group by, and not a state. */
    public static boolean isKey(String name) {
        return name.equals(PERIOD.name())
                || name.startsWith("time_")
                || name.startsWith("dim_")
                || name.startsWith("join_");
    }

    /** The prefix of its definition, such as {@code dim} or {@code sum}. */
    public String prefix() {
        return definition.replaceFirst("_.*", "");
    }

    /**
     * The SQL that converts a value for writing: a cast to the column's type, and then to text if Parquet would change
     * that type.
     */
    public String toFile(String value) {
        return survivesParquet(type) ? Sql.cast(value, type) : Sql.cast(Sql.cast(value, type), SqlType.VARCHAR);
    }

    public static boolean survivesParquet(SqlType type) {
        return !STORED_AS_TEXT.matcher(type.name()).find();
    }

    /** The SQL that reads this column back in its own type. */
    public String fromFile() {
        return Sql.cast(name(), type);
    }

    /** Whether values stored in this column lose nothing when read as another with the same definition. */
    public boolean canBeReadAs(StoredColumn wanted) {
        return definition.equals(wanted.definition) && encoding.equals(wanted.encoding) && type.widensTo(wanted.type);
    }
}
