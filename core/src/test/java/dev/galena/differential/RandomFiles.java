package dev.galena.differential;

import dev.galena.sql.Sql;
import dev.galena.testing.Project;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A project's generated files. After each change the oracle reads them again, without Galena. */
final class RandomFiles {
    private static final int UNDATED = -1;
    private static final List<String> PERSONS =
            List.of("'ann'", "'Ann'", "'bo'", "''", "'cy,d'", "'张'", "'eve'", "'fay'");
    private static final List<String> BIGS = List.of(
            "9223372036854775807",
            "-9223372036854775807",
            "9007199254740993",
            "4294967296",
            "4294967295",
            "2147483648",
            "-1",
            "0",
            "7");

    private final Project project;
    private final SeededRandom random;
    private final TimeSpan span;
    private final String format;
    private final boolean folders;
    private final Map<String, String> columns = new LinkedHashMap<>();
    private final Map<String, String> computed = new TreeMap<>(Map.of("net", "amount - qty", "odd", "id % 2"));
    private int lastId;

    RandomFiles(Project project, SeededRandom random, TimeSpan span) {
        this.project = project;
        this.random = random;
        this.span = span;
        format = random.pick("parquet", "parquet", "csv", "json");
        folders = span.column().canNameFolders() && random.chance(50);
        String common =
                "id BIGINT, item_id INTEGER, country VARCHAR, store SMALLINT, person VARCHAR, channel VARCHAR, qty INTEGER,"
                        + " paid BOOLEAN, rate DECIMAL(4,2), due DATE, amount DECIMAL(12,2), big BIGINT, ratio DOUBLE, score DOUBLE";
        Stream.of(common.split(", ")).forEach(column -> columns.put(column.split(" ")[0], column.split(" ")[1]));
        columns.put("ts", "TIMESTAMP");
        columns.putAll(span.column().columns());
        span.column().computed().ifPresent(sql -> computed.put("t", sql));
        project.oracle()
                .execute("SET threads = 1; CREATE TABLE drawn (slot INTEGER, moment "
                        + (span.column() == TimeColumnKind.TIMESTAMPTZ ? "TIMESTAMPTZ, " : "TIMESTAMP, ") + common
                        + ")");
        for (int slot = UNDATED; slot < TimeSpan.SLOTS - 1; slot++) {
            if (slot % 3 == 0 || slot == TimeSpan.SLOTS / 2 || random.chance(75)) {
                generateRows(slot);
            }
        }
        writeFacts("true");
        TestSchema.JOINS.forEach(join -> writeTable(join.table()));
    }

    String yaml() {
        return "tables:\n  facts:\n    path: facts\n    columns: " + quoted(columns, "\"") + "\n    computed: "
                + quoted(computed, "\"") + "\n"
                + (format.equals("csv") ? "    csv: {nulls: ['\\N']}\n" : "")
                + TestSchema.JOINS.stream()
                        .map(join -> "  " + join.table() + ": {path: " + join.table() + "}\n")
                        .collect(Collectors.joining());
    }

    /** Adds a slot at the end, and corrects an old one or adds late rows to it. */
    void changeFacts() {
        int old = random.between(UNDATED, TimeSpan.SLOTS - 2);
        if (random.chance(50)) {
            project.oracle()
                    .execute("UPDATE drawn SET amount = amount + 1, person = 'new' || id % 2 WHERE slot = " + old);
        }
        generateRows(old);
        generateRows(TimeSpan.SLOTS - 1);
        writeFacts("slot IN (" + old + ", " + (TimeSpan.SLOTS - 1) + ")");
    }

    /** Generates a joined table's rows again. */
    void writeTable(String table) {
        String salt = Integer.toString(random.below(1_000_000));
        String first = "TIMESTAMP '" + span.start().toLocalDateTime().withSecond(1) + "'";
        String persons = "unnest(" + PERSONS.subList(0, 6) + ")";
        String select = switch (table) {
            case "items" ->
                "SELECT nullif(k, 5)::INTEGER item_id, " + hashed("label", salt) + ", " + hashed("weight", salt)
                        + ", (hash(k, " + salt + ") % 4)::INTEGER family_id FROM range(6) r(k)";
            case "families" -> "SELECT k::INTEGER family_id, " + hashed("family", salt) + " FROM range(3) r(k)";
            case "stores" ->
                "SELECT ['de', 'fr', ''][k % 3 + 1] country, (k // 3)::SMALLINT store, " + hashed("city", salt)
                        + " FROM range(8) r(k)";
            case "tiers" ->
                "SELECT member, taken, " + hashed("tier", salt) + " FROM (SELECT *, member || taken k FROM " + persons
                        + " u(member), (SELECT DISTINCT (" + first + " + to_hours(n * "
                        + span.step().toHours() + "))::DATE taken FROM range(" + TimeSpan.SLOTS + ") r(n)))";
            default ->
                "SELECT who, valid_from, lead(valid_from) OVER (PARTITION BY who ORDER BY valid_from) valid_to, "
                        + hashed("grade", salt)
                        + " FROM (SELECT DISTINCT who, who || n k, " + first + " + to_seconds((n * 3 + hash(who, n, "
                        + salt + ") % 20 / 10) * "
                        + span.step().toSeconds() + ") valid_from FROM " + persons + " u(who), range(3) r(n))";
        };
        project.delete(table);
        if (table.equals("tiers")) {
            project.oracle()
                    .execute("COPY (" + select + ") TO " + path(table) + " (FORMAT parquet, PARTITION_BY taken)");
        } else {
            project.write(table + "/all.parquet", select);
        }
        project.oracle().execute("CREATE OR REPLACE TABLE " + table + " AS FROM " + path(table + "/**/*.parquet"));
    }

    private static String hashed(String name, String salt) {
        List<String> values = TestSchema.dimension(name).values();
        return values + "[(hash(k || '" + name + salt + "') % " + (values.size() + 1) + ")::INTEGER + 1] AS " + name;
    }

    private void generateRows(int slot) {
        List<String> rows = new ArrayList<>();
        boolean hasAmounts = random.chance(85);
        for (int row = random.between(1, 24); row > 0; row--) {
            rows.add(String.join(
                    ", ",
                    "" + slot,
                    slot == UNDATED ? "NULL" : span.rowTime(slot, random),
                    "" + ++lastId,
                    orNull("" + random.between(-1, 5)),
                    value("country"),
                    orNull("" + random.below(3)),
                    orNull(random.pick(PERSONS)),
                    value("channel"),
                    value("qty"),
                    value("paid"),
                    value("rate"),
                    value("due"),
                    hasAmounts
                            ? orNull(BigDecimal.valueOf(random.between(-5_000, 20_000), 2)
                                    .toString())
                            : "NULL",
                    orNull(random.pick(BIGS)),
                    random.chance(3)
                            ? random.pick("'nan'", "'nan'", "'inf'", "'-inf'") + "::DOUBLE"
                            : orNull(random.between(-999, 999) + " / 7"),
                    value("score")));
        }
        project.oracle().execute("INSERT INTO drawn VALUES (" + String.join("), (", rows) + ")");
    }

    private String value(String dimension) {
        return orNull(random.pick(TestSchema.dimension(dimension).values()));
    }

    private String orNull(String value) {
        return random.chance(12) ? "NULL" : value;
    }

    /** Writes the files that hold a changed row: a folder for each time value, or three slots to a file. */
    private void writeFacts(String changed) {
        Set<String> timeColumns = span.column().columns().keySet();
        String file = !folders
                ? "'part' || (slot + 1) // 3"
                : timeColumns.stream()
                        .map(name -> "'" + name + "=' || coalesce(" + stored(name)
                                + "::VARCHAR, '__HIVE_DEFAULT_PARTITION__') || '/'")
                        .collect(Collectors.joining(" || ", "", " || 'part'"));
        Map<String, String> inFiles = new LinkedHashMap<>(columns);
        inFiles.keySet().removeIf(name -> folders && timeColumns.contains(name));
        String items = Sql.list(inFiles.keySet(), name -> stored(name) + " AS " + name);
        try {
            for (List<Object> row : project.oracle()
                    .query("SELECT DISTINCT " + file + " FROM drawn WHERE " + changed)
                    .rows()) {
                String name = "facts/" + row.get(0) + "." + format;
                project.text(name, "")
                        .oracle()
                        .execute("COPY (SELECT " + items + " FROM drawn WHERE " + file + " = '" + row.get(0) + "') TO "
                                + path(name) + (format.equals("csv") ? " (NULLSTR '\\N')" : ""));
            }
        } catch (SQLException fault) {
            throw new IllegalStateException(fault);
        }
        String options = (format.equals("parquet") ? "" : ", columns = " + quoted(inFiles, "'"))
                + (format.equals("csv") ? ", nullstr = '\\N', header = true, auto_detect = false" : "")
                + (folders
                        ? ", hive_partitioning = true, hive_types = "
                                + quoted(span.column().columns(), "'")
                        : "");
        project.oracle()
                .execute("CREATE OR REPLACE TABLE facts AS SELECT *, "
                        + Sql.list(computed.entrySet(), entry -> entry.getValue() + " AS " + entry.getKey())
                        + " FROM read_" + format + "(" + path("facts/**/*." + format) + options + ")");
    }

    private String stored(String column) {
        String value = span.column().columns().containsKey(column)
                ? span.column().stored(column)
                : column.equals("ts") ? "moment" : column;
        return "CAST(" + value + " AS " + columns.get(column) + ")";
    }

    private String path(String relative) {
        return Sql.text(project.path(relative).toString());
    }

    private static String quoted(Map<String, String> entries, String quote) {
        return "{" + Sql.list(entries.entrySet(), entry -> entry.getKey() + ": " + quote + entry.getValue() + quote)
                + "}";
    }
}
