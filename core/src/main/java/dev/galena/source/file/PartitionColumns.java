package dev.galena.source.file;

import dev.galena.model.TableSchema;
import dev.galena.source.SourceErrors;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.math.BigInteger;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.YearMonth;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names, values and types of {@code key=value} folders. */
public final class PartitionColumns {
    private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";
    private static final Pattern ESCAPES = Pattern.compile("(%\\p{XDigit}{2})+");
    private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d{0,18}");
    private static final Pattern TIME =
            Pattern.compile("(\\d{4})-(\\d\\d?)-(\\d\\d?)([ T]([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d(\\.\\d+)?)?)?");
    private static final Pattern COMPACT_DATE = Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)");

    private PartitionColumns() {}

    public static boolean isFolder(String name) {
        return name.indexOf('=') > 0;
    }

    /**
     * A partition folder as {@code key=value}. A plain name is the value of the first declared key that no folder above
     * has.
     */
    static Optional<String> folder(String name, List<String> above, List<String> declaredKeys) {
        if (isFolder(name)) {
            return Optional.of(name);
        }
        return declaredKeys.stream()
                .filter(key -> above.stream().noneMatch(folder -> Sql.sameName(key(folder), key)))
                .findFirst()
                .map(key -> key.replace("%", "%25").replace("=", "%3D") + "=" + name);
    }

    static String key(String folder) {
        return unescape(folder.substring(0, folder.indexOf('=')));
    }

    static Map<String, Optional<String>> values(String location, List<String> folders) {
        Map<String, Optional<String>> values = new TreeMap<>();
        for (String folder : folders) {
            String text = folder.substring(folder.indexOf('=') + 1);
            Optional<String> value =
                    text.equals(HIVE_NULL) || text.equals("NULL") ? Optional.empty() : Optional.of(unescape(text));
            if (!values.computeIfAbsent(Sql.fold(key(folder)), key -> value).equals(value)) {
                throw SourceErrors.unreadable(
                        location, "its folders give \"" + key(folder) + "\" two values. Rename one.");
            }
        }
        return Collections.unmodifiableMap(values);
    }

    private static String unescape(String text) {
        return text.indexOf('%') < 0
                ? text
                : ESCAPES.matcher(text).replaceAll(run -> Matcher.quoteReplacement(decode(run.group())));
    }

    /**
     * Spark escapes only ASCII, and reads each escape as one character. Arrow and DuckDB escape all of UTF-8. Escapes
     * that are not valid UTF-8 are read as Spark reads them, which keeps different values apart.
     */
    private static String decode(String escapes) {
        String text = URLDecoder.decode(escapes, StandardCharsets.UTF_8);
        return text.contains("\uFFFD") && !escapes.toUpperCase(Locale.ROOT).contains("%EF%BF%BD")
                ? URLDecoder.decode(escapes, StandardCharsets.ISO_8859_1)
                : text;
    }

    static SqlType typeOf(String value) {
        Matcher time = TIME.matcher(value);
        if (time.matches()) {
            int month = Integer.parseInt(time.group(2));
            if (month >= 1
                    && month <= 12
                    && YearMonth.of(Integer.parseInt(time.group(1)), month)
                            .isValidDay(Integer.parseInt(time.group(3)))) {
                return time.group(4) == null ? SqlType.DATE : SqlType.TIMESTAMP;
            }
        }
        return INTEGER.matcher(value).matches() && new BigInteger(value).bitLength() < Long.SIZE
                ? SqlType.BIGINT
                : SqlType.VARCHAR;
    }

    /** A folder's value as text that DuckDB can cast to the type. */
    static Optional<String> spell(Optional<String> value, SqlType type) {
        if (type.equals(SqlType.VARCHAR)) {
            return value;
        }
        return value.filter(text -> !text.isEmpty())
                .map(text -> ColumnConversion.isTemporal(type) && text.length() == 8 && !text.contains("-")
                        ? COMPACT_DATE.matcher(text).replaceFirst("$1-$2-$3")
                        : text);
    }

    /** The values that files have for a column, as a list of texts in SQL. */
    public static String list(List<DataFile> files, TableSchema.Column column) {
        return "["
                + Sql.list(
                        files,
                        file -> spell(file.value(column.name()), column.type())
                                .map(Sql::text)
                                .orElse("NULL"))
                + "]";
    }
}
