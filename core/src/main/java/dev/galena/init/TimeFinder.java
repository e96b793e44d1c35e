package dev.galena.init;

import dev.galena.engine.Session;
import dev.galena.model.time.Grain;
import dev.galena.model.time.TimeFormat;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a table's time column, and checks it against every row. */
final class TimeFinder {
    /** With more days than this, daily periods cost more than they save. */
    private static final int MAX_DAYS = 2000;

    private static final Pattern SECONDARY = Pattern.compile(
            ".*(birth|dob|updat|modif|ship|deliver|due|expir|valid|end|clos|load|etl|ingest|signup|更新|修改|出生).*");
    private static final List<String> DIGIT_FORMATS = List.of("yyyyMMdd", "yyyyMM", "yyyyMMddHH", "yyyyMMddHHmmss");
    private static final List<String> TEXT_FORMATS = List.of(
            "yyyy-MM",
            "yyyy/MM",
            "yyyy-MM-dd",
            "yyyy/MM/dd",
            "yyyy.MM.dd",
            "yyyy-MM-dd-HH",
            "yyyy-MM-dd HH:mm:ss",
            "yyyy年M月d日",
            "yyyy年M月",
            "d MMM yyyy",
            "d-MMM-yyyy",
            "d MMMM yyyy",
            "MMM d, yyyy",
            "MMMM d, yyyy",
            "MMM yyyy",
            "d MMM yyyy HH:mm:ss");

    private final Session session;
    private final TableProfile table;

    TimeFinder(Session session, TableProfile table) {
        this.session = session;
        this.table = table;
    }

    /** Partition columns come first: they show how the files arrive, and need no scan. */
    Optional<DetectedTime> find() {
        return Stream.<Supplier<Optional<DetectedTime>>>of(
                        () -> fromOneColumn(ColumnProfile::partition),
                        () -> fromDateParts(ColumnProfile::partition, 3),
                        () -> fromDateParts(column -> true, 3),
                        () -> fromOneColumn(column -> !column.partition()),
                        () -> fromDateParts(column -> true, 1))
                .flatMap(attempt -> attempt.get().stream())
                .findFirst();
    }

    private Optional<DetectedTime> fromOneColumn(Predicate<ColumnProfile> wanted) {
        return table.columns().stream()
                .filter(wanted)
                .sorted(Comparator.comparing((ColumnProfile column) -> column.nonNullCount() < table.rows() * 0.9)
                        .thenComparing(column -> SECONDARY
                                .matcher(UniqueNames.snake(column.name()))
                                .matches())
                        .thenComparing(column -> !column.isTemporal()))
                .flatMap(column -> of(column, isNamedLikeTime(column)).stream())
                .findFirst();
    }

    private static boolean isNamedLikeTime(ColumnProfile column) {
        return column.partition()
                || UniqueNames.words(column.name()).stream()
                        .anyMatch(word -> ColumnRole.of(word) == ColumnRole.CALENDAR);
    }

    /** Digits alone may be anything, so they are tried only for a column that is {@code expected} to be a time. */
    Optional<DetectedTime> of(ColumnProfile column, boolean expected) {
        if (column.isTemporal()) {
            return Optional.of(withGrain(DetectedTime.of(column), column.sql()));
        }
        Stream<String> formats = Stream.concat(
                expected && (column.isText() || column.type().isInteger())
                        ? DIGIT_FORMATS.stream().filter(format -> hasLength(column, format.length()))
                        : Stream.empty(),
                column.isText() ? TEXT_FORMATS.stream() : Stream.empty());
        return formats.flatMap(format -> fromFormat(column, format).stream())
                .findFirst()
                .or(() -> expected ? fromEpochNumber(column).or(() -> mostlyDates(column)) : Optional.empty());
    }

    /** Text that is mostly dates. Rows with another value, such as 0000-00-00, are undated. */
    private Optional<DetectedTime> mostlyDates(ColumnProfile column) {
        String template = "TRY_CAST(%s AS DATE)";
        String date = template.formatted(column.sql());
        if (!column.isText()
                || session.number("SELECT count(*) FROM " + table.from() + " WHERE year(" + date
                                        + ") BETWEEN 1900 AND 2200")
                                * 2
                        <= column.nonNullCount()) {
            return Optional.empty();
        }
        return Optional.of(withGrain(DetectedTime.computed(template, Grain.DAY, column), date));
    }

    private static boolean hasLength(ColumnProfile column, int digits) {
        return column.isText()
                ? column.texts().maxLength() == digits
                : column.isWithin(Math.pow(10, digits - 1), Math.pow(10, digits));
    }

    private Optional<DetectedTime> fromFormat(ColumnProfile column, String pattern) {
        TimeFormat format = TimeFormat.parse(pattern);
        String time =
                "try_strptime(" + Sql.cast(column.sql(), SqlType.VARCHAR) + ", " + Sql.text(format.strptime()) + ")";
        if (exists(column.sql() + " IS NOT NULL AND coalesce(year(" + time + "), 0) NOT BETWEEN 1900 AND 2200")) {
            return Optional.empty();
        }
        DetectedTime found = new DetectedTime(List.of(column), Optional.empty(), Optional.of(pattern), Grain.MONTH);
        return Optional.of(format.finest() == ChronoUnit.MONTHS ? found : withGrain(found, time));
    }

    /** Seconds or milliseconds since 1970, or a spreadsheet's days since 1900, all within about 1990 to 2060. */
    private Optional<DetectedTime> fromEpochNumber(ColumnProfile column) {
        String template;
        if (column.isWithin(6e8, 3e9)) {
            template = "to_timestamp(%s)";
        } else if (column.isWithin(6e11, 3e12)) {
            template = "to_timestamp(%s / 1000)";
        } else if (column.isWithin(32_000, 60_000)
                && UniqueNames.snake(column.name()).matches(".*(date|dt|day|日期)")) {
            template = "DATE '1899-12-30' + CAST(floor(%s) AS INTEGER)";
        } else {
            return Optional.empty();
        }
        return Optional.of(
                withGrain(DetectedTime.computed(template, Grain.DAY, column), template.formatted(column.sql())));
    }

    /**
     * A date from a year column, and from month and day columns where they exist. It needs at least {@code minParts} of
     * them.
     */
    private Optional<DetectedTime> fromDateParts(Predicate<ColumnProfile> wanted, int minParts) {
        Optional<ColumnProfile> year = part(wanted, "y|yr|yyyy|(.+_)?year|年份?");
        Optional<ColumnProfile> month = year.flatMap(found -> part(wanted, "m|mm|mon|(.+_)?month|月份?"));
        Optional<ColumnProfile> day = month.flatMap(found -> part(wanted, "d|dd|(?!.*week)(.+_)?day|day_?of_?month|日"));
        ColumnProfile[] parts =
                Stream.of(year, month, day).flatMap(Optional::stream).toArray(ColumnProfile[]::new);
        if (parts.length < minParts) {
            return Optional.empty();
        }
        String template = "make_date(%s" + ", %s".repeat(parts.length - 1) + ", 1".repeat(3 - parts.length) + ")";
        List<String> numbers = Stream.of(parts)
                .map(part -> "TRY_CAST(" + part.sql() + " AS INTEGER)")
                .toList();
        String date = "TRY(" + template.formatted(numbers.toArray()) + ")";
        String complete = Sql.and(
                Stream.of(parts).map(part -> part.sql() + " IS NOT NULL").toList());
        if (exists(complete + " AND coalesce(year(" + date + "), 0) NOT BETWEEN 1000 AND 2200")) {
            return Optional.empty();
        }
        DetectedTime time = DetectedTime.computed(template, Grain.MONTH, parts);
        return Optional.of(day.isPresent() ? withGrain(time, date) : time);
    }

    private Optional<ColumnProfile> part(Predicate<ColumnProfile> wanted, String names) {
        return table.columns().stream()
                .filter(wanted)
                .filter(column -> column.isWhole()
                        || (column.isText() && column.texts().numberOrDateCount() == column.nonNullCount()))
                .filter(column -> UniqueNames.snake(column.name()).matches(names)
                        && !SECONDARY.matcher(UniqueNames.snake(column.name())).matches())
                .findFirst();
    }

    private DetectedTime withGrain(DetectedTime time, String sql) {
        long days = session.number("SELECT count(DISTINCT CAST(" + sql + " AS DATE)) FROM " + table.from());
        return time.withGrain(days > MAX_DAYS && !time.inputs().get(0).partition() ? Grain.MONTH : Grain.DAY);
    }

    private boolean exists(String condition) {
        return session.number("SELECT count(*) FROM (FROM " + table.from() + " WHERE " + condition + " LIMIT 1)") > 0;
    }
}
