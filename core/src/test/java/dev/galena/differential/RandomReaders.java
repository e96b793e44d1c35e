package dev.galena.differential;

import dev.galena.query.QueryUser;
import dev.galena.sql.Sql;
import dev.galena.sql.Token;
import dev.galena.testing.Oracle;
import dev.galena.testing.Project;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Generated groups and their readers. For each reader the oracle has a schema with copies of the tables, from which the
 * forbidden rows and columns were removed.
 */
final class RandomReaders {
    private static final List<String> TABLES = List.of("facts", "items", "families", "stores", "tiers", "people");
    private static final Map<String, List<String>> HIDEABLE = Map.of(
            "facts", List.of("amount", "channel", "person", "ratio", "big", "item_id", "paid", "odd", "score"),
            "items", List.of("weight", "family_id"),
            "stores", List.of("city"));

    /** The computed columns that go with a hidden one. */
    private static final Map<String, String> COMPUTED = Map.of("amount", "net");

    private final Project project;
    private final SeededRandom random;
    private final List<RandomCube> cubes;
    private final Map<String, Map<String, Rule>> groups = new LinkedHashMap<>();
    private final List<QueryUser> readers = new ArrayList<>();

    /** @param overDimensions whether the first cube stores all that the condition uses */
    private record Rule(Optional<String> rows, List<String> hide, boolean overDimensions) {}

    RandomReaders(Project project, SeededRandom random, List<RandomCube> cubes, TimeSpan span) {
        this.project = project;
        this.random = random;
        this.cubes = cubes;
        for (int group = 0; group < 5; group++) {
            Map<String, Rule> rules = new LinkedHashMap<>();
            TABLES.stream().filter(table -> random.chance(98)).forEach(table -> rules.put(table, rule(table, span)));
            groups.put("g" + group, rules);
        }
        // The first two differ only in their names.
        readers.add(QueryUser.reader("ann", "g0"));
        readers.add(QueryUser.reader("o'b", "g0", "unknown"));
        readers.add(QueryUser.reader("cy", "g1"));
        readers.add(QueryUser.reader(
                "di", random.sample(List.copyOf(groups.keySet()), 2).toArray(String[]::new)));
        String names = "unnest(['ann', 'o''b', 'di']) u(login)";
        project.write(
                "allowed.parquet",
                Stream.of("channel", "country", "label", "city")
                        .map(name -> "SELECT login, '" + name
                                + "' AS kind, value, hash(login, value) % 7 - 2::BIGINT AS number FROM " + names
                                + ", unnest(" + TestSchema.dimension(name).values()
                                + " || [NULL]) v(value) WHERE hash(login, value, " + random.below(1000) + ") % 3 > 0")
                        .collect(Collectors.joining(
                                " UNION ALL ", "SELECT * REPLACE (number::INTEGER AS number) FROM (", ")")));
        project.view("allowed", "FROM '@/allowed.parquet'");
    }

    private Rule rule(String table, TimeSpan span) {
        List<String> hide = random.chance(14)
                ? random.sample(HIDEABLE.getOrDefault(table, List.of()), random.between(1, 2))
                : List.of();
        if (!random.chance(table.equals("facts") ? 85 : 12)) {
            return new Rule(Optional.empty(), hide, true);
        }
        String alias = table.equals("facts")
                ? "f"
                : TestSchema.JOINS.stream()
                        .filter(join -> join.table().equals(table))
                        .findFirst()
                        .orElseThrow()
                        .alias();
        Predicate<TestSchema.Dimension> isOwn = dimension -> dimension.sql().startsWith(alias + ".");
        List<TestSchema.Dimension> stored =
                cubes.get(0).dimensions().stream().filter(isOwn).toList();
        boolean overDimensions = !stored.isEmpty() && random.chance(85);
        List<TestSchema.Dimension> usable = overDimensions
                ? stored
                : TestSchema.DIMENSIONS.stream().filter(isOwn).toList();
        String condition = condition(random.pick(usable));
        if (random.chance(25)) {
            condition = "(" + condition + ") " + random.pick("AND", "OR") + " (" + condition(random.pick(usable)) + ")";
        }
        if (table.equals("facts") && random.chance(20)) {
            String other = random.pick(
                    "t IS NOT NULL",
                    "t >= (SELECT min(t) FROM facts WHERE id > 20)",
                    "ts < current_date - 1",
                    "id % 3 > 0",
                    "EXISTS (SELECT 1 FROM allowed a WHERE a.value = facts.channel AND login = current_user)");
            return new Rule(
                    Optional.of("(" + condition + ") AND "
                            + other.replace(
                                    "current_date", "DATE '" + span.now().toLocalDate() + "'")),
                    hide,
                    false);
        }
        return new Rule(Optional.of(condition), hide, overDimensions && table.equals("facts"));
    }

    private String condition(TestSchema.Dimension dimension) {
        String column = dimension.name();
        if (random.chance(30)
                && (dimension.isText() || List.of("qty", "weight", "tier").contains(column))) {
            return column + random.pick(" IN", " IN", " NOT IN") + " (SELECT "
                    + (dimension.isText() ? "value" : "number") + " FROM allowed WHERE login = current_user"
                    + random.pick("", " AND value IS NOT NULL") + ")";
        }
        String value = random.pick(dimension.values());
        return random.pick(
                column + " = " + value,
                column + " <> " + value,
                column + " IS DISTINCT FROM " + value,
                column + " >= " + value + " OR " + column + " IS NULL",
                column + " IN (" + value + ", " + random.pick(dimension.values()) + ")");
    }

    /** The entry of the table that rules look values up in. */
    String tableYaml() {
        return "  allowed: {path: allowed.parquet}\n";
    }

    String yaml() {
        StringBuilder yaml = new StringBuilder("access:\n");
        groups.forEach((group, rules) -> {
            yaml.append("  ").append(group).append(":\n");
            rules.forEach((table, rule) -> yaml.append("    " + table + ": {hide: " + rule.hide()
                    + rule.rows().map(rows -> ", rows: \"" + rows + "\"").orElse("") + "}\n"));
        });
        return yaml.toString();
    }

    List<QueryUser> all() {
        return readers;
    }

    private List<Rule> rules(QueryUser reader, String table) {
        return reader.groups().stream()
                .flatMap(group ->
                        Stream.ofNullable(groups.getOrDefault(group, Map.of()).get(table)))
                .toList();
    }

    /** Whether the first cube should serve the reader whatever it serves everyone. */
    boolean isServed(QueryUser reader) {
        return TABLES.stream().flatMap(table -> rules(reader, table).stream()).allMatch(Rule::overDimensions);
    }

    private Set<String> hidden(QueryUser reader, String table) {
        return rules(reader, table).stream()
                .flatMap(rule -> rule.hide().stream())
                .flatMap(column -> Stream.of(column, COMPUTED.getOrDefault(column, column)))
                .collect(Collectors.toSet());
    }

    /** Makes each reader's copy of the data as it is now. */
    void copy() {
        for (QueryUser reader : readers) {
            String own = schema(reader);
            // A cube's joins may use hidden columns, so its view is over copies that lack only rows.
            String whole = own + "_whole";
            project.oracle()
                    .execute(
                            "DROP SCHEMA IF EXISTS %1$s CASCADE; DROP SCHEMA IF EXISTS %2$s CASCADE; CREATE SCHEMA %1$s; CREATE SCHEMA %2$s"
                                    .formatted(own, whole));
            for (String table : TABLES) {
                String rows = rules(reader, table).stream()
                        .map(rule ->
                                "(" + rule.rows().orElse("true").replace("current_user", Sql.text(reader.name())) + ")")
                        .collect(Collectors.joining(" OR "));
                project.oracle()
                        .execute("CREATE TABLE %s.%s AS FROM main.%2$s WHERE %s"
                                .formatted(whole, table, rows.isEmpty() ? "false" : rows));
                project.oracle()
                        .execute("CREATE TABLE %s.%s AS SELECT %s FROM %s.%2$s"
                                .formatted(own, table, "*" + without(hidden(reader, table)), whole));
            }
            cubes.forEach(cube -> project.oracle()
                    .execute("CREATE TABLE " + own + "." + cube.name() + " AS " + view(reader, cube, whole)));
        }
    }

    private static String without(Set<String> columns) {
        return columns.isEmpty() ? "" : " EXCLUDE (" + String.join(", ", columns) + ")";
    }

    private String view(QueryUser reader, RandomCube cube, String whole) {
        String joined = cube.joinedDimensions().stream()
                .filter(dimension -> TestSchema.JOINS.stream()
                        .noneMatch(join -> dimension.sql().startsWith(join.alias() + ".")
                                && hidden(reader, join.table()).contains(dimension.name())))
                .map(dimension -> ", " + dimension.sql())
                .collect(Collectors.joining());
        return "SELECT f.*" + without(hidden(reader, "facts")) + joined + " FROM "
                + cube.from().replaceAll("(^|JOIN )(\\w+)", "$1" + whole + ".$2");
    }

    private String schema(QueryUser reader) {
        return "reader" + readers.indexOf(reader);
    }

    /** What the statement gives on the reader's copy. Empty if it names a table or a column that they may not see. */
    Optional<Oracle.Result> expected(QueryUser reader, String sql, Object... parameters) throws SQLException {
        Stream<String> ofCubes = cubes.stream()
                .filter(cube -> Sql.fold(sql).contains(cube.name()))
                .flatMap(cube ->
                        Stream.concat(Stream.of("facts"), cube.joins().stream().map(TestSchema.Join::table)));
        Stream<String> named = Token.of(sql).stream()
                .filter(Token::isName)
                .map(token -> Sql.fold(token.value()))
                .filter(TABLES::contains);
        if (Stream.concat(ofCubes, named).anyMatch(table -> rules(reader, table).isEmpty())) {
            return Optional.empty();
        }
        project.oracle().execute("USE " + schema(reader));
        try {
            return Optional.of(
                    project.oracle().query(sql.replace("main.facts", schema(reader) + ".facts"), parameters));
        } catch (SQLException fault) {
            if (fault.getMessage().contains("Binder Error")) {
                return Optional.empty();
            }
            throw fault;
        } finally {
            project.oracle().execute("USE main");
        }
    }
}
