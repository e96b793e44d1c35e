package dev.galena.differential;

import dev.galena.sql.Sql;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Generates group keys, conditions and aggregates for one cube. A few need something that the cube lacks, and mark the
 * statement as unanswerable.
 */
final class ExpressionGenerator {
    private final SeededRandom random;
    private final TimeSpan span;
    private final RandomCube cube;
    private final SqlTemplate template;
    private final boolean dashboardOnly;
    private final boolean onView;

    /**
     * Creates the generator for one statement.
     *
     * @param dashboardOnly whether to keep to what a dashboard sends: bare dimensions, simple filters and named
     *     aggregates
     * @param onView whether the statement names the cube instead of its tables
     */
    ExpressionGenerator(
            SeededRandom random,
            TimeSpan span,
            RandomCube cube,
            SqlTemplate template,
            boolean dashboardOnly,
            boolean onView) {
        this.random = random;
        this.span = span;
        this.cube = cube;
        this.template = template;
        this.dashboardOnly = dashboardOnly;
        this.onView = onView;
    }

    TestSchema.Dimension dimension() {
        TestSchema.Dimension dimension =
                random.pick(!onView && random.chance(3) ? TestSchema.DIMENSIONS : cube.dimensions());
        answerableOnlyIf(cube.dimensions().contains(dimension));
        return dimension;
    }

    List<String> keys(int least, int most) {
        return Stream.generate(this::key)
                .limit(random.between(least, most))
                .distinct()
                .toList();
    }

    /** DuckDB refuses a call of error() in a window's PARTITION BY and ORDER BY. */
    List<String> windowKeys(int least, int most) {
        return Stream.generate(this::key)
                .filter(key -> !key.contains("error("))
                .limit(random.between(least, most))
                .distinct()
                .toList();
    }

    private String key() {
        if (random.chance(25)) {
            return timeKey();
        }
        TestSchema.Dimension dimension = dimension();
        if (dashboardOnly || random.chance(65)) {
            return dimension.sql();
        }
        String own = dimension.isText()
                ? random.pick("upper($X)", "length($X)", "substr($X, 1, 2)", "($X || $V)", "concat($X, '-')")
                : dimension.isNumber()
                        ? random.pick(
                                "($X + $V)",
                                "abs($X)",
                                "($X % 2)",
                                "(CASE WHEN $X < -999 THEN error('small') ELSE $X // 2 END)")
                        : "($X > $V)";
        return substitute(
                dimension,
                random.pick(
                        own,
                        own,
                        "coalesce($X, $V)",
                        "nullif($X, $V)",
                        "CAST($X AS VARCHAR)",
                        "($X IS NULL)",
                        "(CASE WHEN $X = $V THEN 'a' ELSE 'other' END)"),
                false);
    }

    private String timeKey() {
        if (!span.column().isInstant() && random.chance(dashboardOnly ? 80 : 40)) {
            return span.column() == TimeColumnKind.PARTS ? random.pick("f.t", "f.m", "f.d") : "f.t";
        }
        if (!dashboardOnly && random.chance(50)) {
            return steppedTime();
        }
        String unit = random.pick(
                span.grain(),
                span.grain(),
                span.grain(),
                "day",
                "month",
                span.column().hasHours() ? "hour" : "month");
        answerableOnlyIf(span.keeps(unit));
        return random.expand(
                        switch (unit) {
                            case "hour" -> "{date_trunc('hour', $T);hour($T);strftime($T, '%d %H')}";
                            case "day" ->
                                "{CAST($T AS DATE);CAST($T AS DATE);date_trunc('day', $T);date_trunc('week', $T);dayofweek($T);strftime($T, '%Y-%m-%d');EXTRACT(day FROM $T);(CAST($T AS DATE) + 1)}";
                            default ->
                                "{date_trunc('month', $T);date_trunc('quarter', $T);year($T);EXTRACT(MONTH FROM $T);monthname($T);strftime($T, '%Y/%m')}";
                        })
                .replace("$T", span.column().temporal());
    }

    /** Time as BI tools group it. Some forms are constant in every period, and the others only in some. */
    private String steppedTime() {
        if (random.chance(50)) {
            answerableOnlyIf(span.keeps("day") && !(span.column().isInstant() && span.changesAtMidnight()));
            return overTime(random.pick(
                    "date_trunc('{day;week;month}', CAST($T AS timestamp))",
                    "(date_trunc('week', $T + INTERVAL '1 day') - INTERVAL '1 day')",
                    "CAST(CAST($T AS TIMESTAMPTZ) AT TIME ZONE '" + span.zone() + "' AS DATE)",
                    "CAST(date_trunc('month', CAST($T AS DATE)) AS TIMESTAMPTZ)",
                    "(strftime($W, '%Y') || '-' || strftime($W, '%d'))",
                    "(CASE WHEN isinf($T) THEN error('infinite') ELSE CAST(date_part('dow', $W) AS DOUBLE) END)",
                    "(date_diff('day', DATE '1960-01-01', $W) // 7)"));
        }
        answerableOnlyIf(!span.column().isInstant());
        return overTime(random.pick(
                "{date_trunc('hour', ;date_trunc('day', ;hour(;day(;year(}$L)",
                "CAST($L AS DATE)",
                "timezone($Z, date_trunc('{day;month}', $L))",
                "(floor({epoch($T);extract(epoch FROM $T)} / {3600;86400}) * 86400)",
                "time_bucket(INTERVAL {1 HOUR;1 DAY;1 MONTH}, $W{;, TIMESTAMP '2000-01-01 01:00'})",
                "time_bucket(INTERVAL 1 DAY, CAST($T AS TIMESTAMPTZ){;, $Z;, TIMESTAMPTZ '2000-01-01'})",
                "{dayofweek;month;date}($T {+;-} INTERVAL {30 MINUTE;24 HOUR;1 DAY;1 MONTH})"));
    }

    /** Here {@code $T} is the time, {@code $W} its wall clock, {@code $Z} some zone and {@code $L} the wall clock there. */
    private String overTime(String form) {
        String zone = template.slot(
                run -> Sql.text(run.pick(span.zone(), "UTC", "America/Toronto", "Asia/Singapore", "Asia/Kathmandu")));
        return random.expand(form)
                .replace("$L", "timezone($Z, CAST($T AS TIMESTAMPTZ))")
                .replace("$W", "CAST($T AS TIMESTAMP)")
                .replace("$Z", zone)
                .replace("$T", span.column().temporal());
    }

    private String steppedCondition() {
        answerableOnlyIf(!span.column().isInstant());
        return Pattern.compile("\\$B")
                .matcher(overTime(
                        "{$L;$W;CAST($L AS DATE);date_trunc('day', $L);($T + INTERVAL 1 DAY);($W - INTERVAL 1 MONTH)}"
                                + " {>= $B;< $B;= $B;<> $B;BETWEEN $B AND $B}"))
                .replaceAll(any -> random.pick("", "TIMESTAMP ", "TIMESTAMPTZ ")
                        + template.slot(run -> {
                            LocalDateTime time = span.anyTime(run);
                            return TimeColumnKind.TIMESTAMP.literal(run.chance(50) ? time : span.periodStart(time));
                        }));
    }

    /** The conjuncts of a WHERE clause. */
    List<String> filters() {
        return template.filters(this::generateFilters);
    }

    private List<String> generateFilters() {
        List<String> filters = new ArrayList<>();
        for (int count = random.pick(List.of(0, 0, 1, 1, 2)); count > 0; count--) {
            filters.add(condition(random.chance(15)));
        }
        if (random.chance(40)) {
            filters.add(timeCondition());
        }
        if (!dashboardOnly && random.chance(10)) {
            filters.add(random.pick("1 = 1", "true"));
        }
        if (!dashboardOnly && random.chance(8)) {
            filters.add(
                    random.chance(70)
                            ? "(" + timeCondition() + " OR " + condition(false) + ")"
                            : "coalesce(" + timeCondition() + ", true)");
        }
        return filters;
    }

    private String condition(boolean prepared) {
        TestSchema.Dimension dimension = dimension();
        String form = random.pick(
                "$X = $V",
                "$X = $V",
                "$X {<>;!=;<;<=;>;>=} $V",
                "$X {;NOT }IN ($V, $V{;, $V;, NULL})",
                "$X IS {;NOT }NULL",
                "$X BETWEEN $V AND $V");
        if (dashboardOnly || random.chance(60)) {
            return substitute(dimension, form, prepared);
        }
        return substitute(
                dimension,
                random.pick(
                        "NOT (" + form + ")",
                        "(" + form + " OR " + condition(false) + ")",
                        "$X IS {;NOT }DISTINCT FROM $V",
                        "$V {=;<} $X",
                        "coalesce($X, $V) = $V",
                        "CAST($X AS VARCHAR) {LIKE;ILIKE;NOT LIKE} '{%e%;w%;_;1%}'"),
                false);
    }

    private String substitute(TestSchema.Dimension dimension, String form, boolean prepared) {
        // Text could tell 0.0 from -0.0, which a cuboid keeps as one.
        answerableOnlyIf(!dimension.isFloating() || !form.contains("AS VARCHAR"));
        return Pattern.compile("\\$V")
                .matcher(random.expand(form).replace("$X", dimension.sql()))
                .replaceAll(any -> value(dimension, prepared));
    }

    String value(TestSchema.Dimension dimension, boolean prepared) {
        return template.slot(
                run -> prepared ? SqlTemplate.parameter(run.pick(dimension.values())) : run.pick(dimension.values()));
    }

    private String timeCondition() {
        template.addTrait(SqlTemplate.Trait.FILTERS_TIME);
        TimeColumnKind column = span.column();
        String time = column.isInstant() ? column.temporal() : "f.t";
        switch (random.below(dashboardOnly ? 5 : 18)) {
            case 0, 1, 2:
                return "(" + time + " >= " + bound(true) + " AND " + time + " < " + bound(false) + ")";
            case 3:
                return time + random.expand(" {>=;<} ") + bound(random.chance(50));
            case 4, 5:
                answerableOnlyIf(!column.isInstant());
                return time
                        + random.pick(
                                random.expand(" {=;=;<=;>;<>} ") + bound(true),
                                " BETWEEN " + bound(true) + " AND " + bound(false),
                                " IN (" + bound(true) + ", " + bound(false) + ")");
            case 6:
                return random.pick(time + random.expand(" IS {;NOT }NULL"), "NOT (" + time + " < " + bound(true) + ")");
            case 7:
                return (column == TimeColumnKind.PARTS ? "f.m" : "month(" + column.temporal() + ")") + " = "
                        + template.slot(run -> "" + span.anyTime(run).getMonthValue());
            case 8:
                answerableOnlyIf(
                        span.keeps("day") && !(column == TimeColumnKind.TIMESTAMPTZ && span.changesAtMidnight()));
                String days = template.slot(run -> ""
                        + ChronoUnit.DAYS.between(span.anyTime(run), span.now().toLocalDateTime()));
                String today = "DATE '" + span.now().toLocalDate() + "'";
                return column.temporal() + " >= "
                        + random.pick(
                                "<<current_date~~" + today + ">> - " + days,
                                "<<current_date~~" + today + ">> - INTERVAL " + days + " DAY",
                                "<<timestampadd(DAY, -" + days + ", current_date)~~" + today + " - " + days + ">>");
            case 14, 15, 16, 17:
                return steppedCondition();
            case 9, 10:
                return truncated();
            default:
                answerableOnlyIf(span.keeps("day"));
                return "CAST(" + column.temporal() + random.expand(" AS DATE) {=;<=;>} {DATE ;}")
                        + template.slot(run -> "'" + span.anyTime(run).toLocalDate() + "'");
        }
    }

    /** DuckDB's optimizer rewrites these, and not always faithfully where clocks change. */
    private String truncated() {
        String unit = random.pick(span.grain(), span.grain(), "day", "month");
        answerableOnlyIf(span.keeps(unit));
        Duration length =
                ChronoUnit.valueOf(unit.toUpperCase(Locale.ROOT) + "S").getDuration();
        return "date_trunc('" + unit + "', " + span.column().temporal() + random.expand(") {=;=;<>;<;<=;>;>=} ")
                + template.slotWithAnswerability(run -> {
                    LocalDateTime time = span.periodStart(span.anyTime(run));
                    return new SqlTemplate.Constant(
                            TimeColumnKind.TIMESTAMP.literal(time),
                            span.column() != TimeColumnKind.TIMESTAMPTZ || !span.isNearChange(time, length));
                });
    }

    /**
     * A time bound, usually the start of a period. Any other bound cuts through a period, unless cuboids keep the
     * column whole.
     */
    private String bound(boolean early) {
        String prefix = span.column().isInstant() && random.chance(60) ? random.pick("TIMESTAMP ", "TIMESTAMPTZ ") : "";
        boolean zoned = span.column() == TimeColumnKind.TIMESTAMPTZ || prefix.contains("TZ");
        return prefix
                + template.slotWithAnswerability(run -> {
                    List<LocalDateTime> two = List.of(span.anyTime(run), span.anyTime(run));
                    LocalDateTime time = early ? Collections.min(two) : Collections.max(two);
                    boolean unaligned = run.chance(20);
                    LocalDateTime limit = unaligned ? time : span.periodStart(time);
                    boolean cuts = unaligned || (zoned && span.isNearChange(limit, Duration.ZERO));
                    return new SqlTemplate.Constant(
                            span.column().literal(limit),
                            !cuts || !span.column().isInstant());
                });
    }

    /** Any aggregate, whose value may be rounded. */
    String aggregate() {
        TestSchema.Measure measure = measure();
        if (!measure.rounded().isEmpty() && random.chance(70)) {
            return from(measure, measure.rounded());
        }
        TestSchema.Dimension dimension = random.pick(cube.dimensions());
        return !dashboardOnly && dimension.isNumber() && random.chance(30)
                ? substitute(dimension, "{avg($X);avg(DISTINCT $X);var_pop($X)}", false)
                : exactAggregate();
    }

    /** An aggregate that can be sorted by. */
    String exactAggregate() {
        TestSchema.Measure measure = measure();
        if (!measure.exact().isEmpty() && random.chance(80)) {
            return from(measure, measure.exact());
        }
        if (dashboardOnly || random.chance(40)) {
            return count();
        }
        if (!span.column().isInstant() && random.chance(15)) {
            return random.expand("{min(;max(;count(;count(DISTINCT }f.t)");
        }
        TestSchema.Dimension dimension = dimension();
        return substitute(
                dimension,
                dimension.isNumber() && random.chance(50)
                        ? "sum({;;DISTINCT }$X)"
                        : "{min(;max(;count(;count(DISTINCT }$X)",
                false);
    }

    /** An aggregate that is a whole number, and never NULL for a group that has rows. */
    String count() {
        return dashboardOnly
                ? "count(*)"
                : expand(random.pick(
                        "count(*)",
                        "COUNT(1)",
                        "sum(1)",
                        "count(*) FILTER (WHERE $C)",
                        "count(CASE WHEN $C THEN 1 END)",
                        "sum(CASE WHEN $C THEN 1 ELSE 0 END)",
                        "count_if(coalesce($C, false))"));
    }

    private TestSchema.Measure measure() {
        return random.pick(!onView && random.chance(3) ? TestSchema.MEASURES : cube.measures());
    }

    private String from(TestSchema.Measure measure, List<String> forms) {
        answerableOnlyIf(cube.measures().contains(measure));
        boolean named = onView
                && !TestSchema.OVER_TIME.containsKey(measure.name())
                && !measure.sql().matches("approx.*|.*,.*|(avg|stddev).*");
        if (named && (random.chance(50) || !TestSchema.joinsOf(measure.sql()).isEmpty())) {
            return "<<measure(" + measure.name() + ")~~" + measure.sql() + ">>";
        }
        return expand(dashboardOnly ? forms.get(0) : random.pick(forms));
    }

    private String expand(String form) {
        return Pattern.compile("\\$[CNL]").matcher(random.expand(form)).replaceAll(mark -> switch (mark.group()) {
            case "$C" -> random.chance(15) ? timeCondition() : condition(false);
            case "$N" -> template.slot(run -> run.pick("0", "1", "-3", "2.5", "0.125"));
            // The stored measure filters by 50, so the cube cannot answer with another limit.
            default ->
                template.slotWithAnswerability(run ->
                        run.chance(75) ? new SqlTemplate.Constant("50", true) : new SqlTemplate.Constant("90", false));
        });
    }

    void answerableOnlyIf(boolean answerable) {
        if (!answerable) {
            template.addTrait(SqlTemplate.Trait.UNANSWERABLE);
        }
    }
}
