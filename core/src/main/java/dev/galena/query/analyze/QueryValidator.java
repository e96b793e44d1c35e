package dev.galena.query.analyze;

import dev.galena.measure.SketchFunctions;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.snapshot.Snapshot;
import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Node;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Allows only read-only queries over the model's tables. It also qualifies the names of those tables, which
 * distinguishes them from CTEs.
 */
public final class QueryValidator {
    private static final Set<String> ALLOWED_QUERIES =
            Set.of("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE");
    private static final Set<String> ALLOWED_RELATIONS = Set.of("JOIN", "SUBQUERY", "EXPRESSION_LIST", "PIVOT");
    private static final Set<String> ALLOWED_TABLE_FUNCTIONS =
            Set.of("range", "generate_series", "unnest", "json_each", "json_tree");

    /** These read or change the engine's state, run SQL of their own, or stall a thread. */
    private static final Set<String> REFUSED_FUNCTIONS = Set.of(
            "current_setting",
            "current_query",
            "getvariable",
            "getenv",
            "nextval",
            "currval",
            "setval",
            "setseed",
            "write_log",
            "sleep_ms",
            "pg_sleep",
            "pg_get_viewdef",
            "pg_get_constraintdef",
            "get_block_size",
            "json_serialize_plan");

    /**
     * The schema names under which the server's protocols list the tables. A PostgreSQL client may use any database
     * name.
     */
    private static final Pattern CLIENT_SCHEMA = Pattern.compile("(?s)(.*\\.)?public|(defaultcatalog\\.)?default");

    private final List<String> tables;
    private final List<String> cubes;
    private final Dialect dialect;
    private final boolean forReader;

    QueryValidator(Model model, Dialect dialect) {
        this(
                model.tables().stream().map(TableDefinition::name).toList(),
                model.cubes().stream().map(CubeDefinition::name).toList(),
                dialect);
    }

    QueryValidator(List<String> tables, List<String> cubes, Dialect dialect) {
        this(tables, cubes, dialect, false);
    }

    private QueryValidator(List<String> tables, List<String> cubes, Dialect dialect, boolean forReader) {
        this.forReader = forReader;
        this.tables = tables;
        this.cubes = cubes;
        this.dialect = dialect;
    }

    /** Validates a user's statement. A table that they may not read is one that does not exist. */
    static Query validate(Query query, Snapshot snapshot) {
        Dialect dialect = snapshot.dialect();
        return snapshot.grants()
                .map(grants -> new ReaderValidator(snapshot.model(), grants, dialect)
                        .validate(new QueryValidator(grants.tables(), grants.cubes(), dialect, true).validate(query)))
                .orElseGet(() -> new QueryValidator(snapshot.model(), dialect).validate(query));
    }

    /** Applies the same rules and the same depth limit to a query over other tables than the model's. */
    public static void requireAllowed(Query query, List<String> tables, Dialect dialect) {
        PlanDepthEstimator.requireShallow(new QueryValidator(tables, List.of(), dialect).validate(query));
    }

    Query validate(Query query) {
        return (Query) validate(query, Set.of());
    }

    private Node validate(Node node, Set<String> ctes) {
        if (node instanceof Query.With with) {
            Set<String> visible = new HashSet<>(ctes);
            List<Query.Cte> validated = new ArrayList<>();
            for (Query.Cte table : with.tables()) {
                validated.add(table.withQuery((Query) validate(table.query(), Set.copyOf(visible))));
                visible.add(Sql.fold(table.name()));
            }
            return new Query.With(validated, (Query) validate(with.body(), visible));
        }
        if (node instanceof Relation.Table table) {
            return isCte(table.path(), ctes)
                    ? table
                    : AnalyzedStatement.tableReference(modelName(table.path()), table.alias(), table.columnAliases());
        }
        if (node instanceof Query.Other other) {
            return validateOtherQuery(other, ctes);
        }
        if (node instanceof Relation.Other other) {
            if (isShow(other)) {
                return showTables(other.syntax());
            }
            checkRelation(other.syntax(), ctes);
            if (namesClientSchema(other)) {
                List<String> path = AnalyzedStatement.tableReference(modelName(other.path()), "", List.of())
                        .path();
                return validate(new Relation.Other(other.syntax().withTablePath(path)), ctes);
            }
        } else if (node instanceof Expression.Column column) {
            return withoutSchema(column);
        } else if (node instanceof Expression.Call call) {
            checkFunction(call.name());
        } else if (node instanceof Expression.Other other) {
            checkFunction(Sql.fold(other.syntax().property("function_name")));
        }
        return ResultColumnNames.preserve(node, node.mapChildren(child -> validate(child, ctes)), dialect);
    }

    @SuppressWarnings("ReferenceEquality") // The two halves of a recursive CTE can be equal.
    private Query validateOtherQuery(Query.Other query, Set<String> ctes) {
        OpaqueSyntax opaqueSyntax = query.syntax();
        if (!ALLOWED_QUERIES.contains(opaqueSyntax.kind())) {
            throw refuse("Only read-only queries are allowed.");
        }
        Set<String> withSelf = new HashSet<>(ctes);
        withSelf.add(Sql.fold(opaqueSyntax.property("cte_name")));
        // A recursive CTE is visible only in its own second half.
        Optional<Node> step =
                opaqueSyntax.kind().equals("RECURSIVE_CTE_NODE") ? opaqueSyntax.child("right") : Optional.empty();
        return query.mapChildren(child ->
                validate(child, step.filter(half -> half == child).isPresent() ? withSelf : ctes));
    }

    private void checkRelation(OpaqueSyntax relation, Set<String> ctes) {
        if (relation.kind().equals("TABLE_FUNCTION")) {
            String name = relation.child("function")
                    .map(function -> function instanceof Expression.Call call
                            ? call.name()
                            : function instanceof Expression.Other other
                                    ? Sql.fold(other.syntax().property("function_name"))
                                    : "")
                    .orElse("");
            if (!ALLOWED_TABLE_FUNCTIONS.contains(name)) {
                throw refuse("The table function " + name
                        + " is not allowed: queries reach only the tables of galena.yaml. Declare files there.");
            }
        } else if (relation.kind().equals("BASE_TABLE")) {
            List<String> path = relation.qualifiedName();
            if (!isCte(path, ctes) && cubes.contains(modelName(path))) {
                throw refuse("A cube cannot be sampled by name. Sample a subquery of it.");
            }
        } else if (!ALLOWED_RELATIONS.contains(relation.kind())
                && !relation.kind().equals("SHOW_REF")) {
            throw refuse("Queries reach only the tables of galena.yaml.");
        }
    }

    /** Whether validation rewrites this node, so that the statement's original text must not be given to DuckDB. */
    static boolean needsRewriting(Node node) {
        return isShow(node)
                || namesClientSchema(node)
                || (node instanceof Expression.Column column && tableIndex(column) > 0);
    }

    private static boolean namesClientSchema(Node node) {
        return node instanceof Relation relation
                && isClientSchema(relation.path(), relation.path().size() - 1);
    }

    private static boolean isClientSchema(List<String> path, int length) {
        return length > 0
                && length <= 2
                && CLIENT_SCHEMA
                        .matcher(Sql.fold(String.join(".", path.subList(0, length))))
                        .matches();
    }

    /** The index of the table in a column's path, such as {@code public.orders.city}; 0 if the path has no schema. */
    private static int tableIndex(Expression.Column column) {
        List<String> path = column.path();
        return IntStream.of(1, 2)
                .filter(index -> index + 1 < path.size() && isClientSchema(path, index))
                .findFirst()
                .orElse(0);
    }

    private Expression withoutSchema(Expression.Column column) {
        List<String> path =
                column.path().subList(tableIndex(column), column.path().size());
        return path.size() < column.path().size() && names().stream().anyMatch(name -> Sql.sameName(name, path.get(0)))
                ? new Expression.Column(path)
                : column;
    }

    /** Whether it is a SHOW, which must never run as written: it would list the connection's views. */
    private static boolean isShow(Node node) {
        return node instanceof Relation.Other other
                && other.syntax().kind().equals("SHOW_REF")
                && other.syntax().children().isEmpty();
    }

    private Relation showTables(OpaqueSyntax show) {
        if (!Sql.sameName(show.property("table_name"), "\"tables\"")) {
            throw refuse("Only SHOW TABLES and DESCRIBE are allowed.");
        }
        return new Relation.Derived(
                dialect.parse("SELECT unnest(CAST([" + Sql.list(names(), Sql::text)
                        + "] AS VARCHAR[])) AS name ORDER BY name"),
                "",
                List.of());
    }

    private static void checkFunction(String name) {
        if (REFUSED_FUNCTIONS.contains(name) || name.startsWith(SketchFunctions.PREFIX)) {
            throw refuse("The function " + name
                    + " is not allowed: queries read the tables of galena.yaml, and nothing else.");
        }
    }

    private static boolean isCte(List<String> path, Set<String> ctes) {
        return path.size() == 1 && ctes.contains(Sql.fold(path.get(0)));
    }

    /** The table or cube, as the model spells it. */
    private String modelName(List<String> path) {
        String name = path.get(path.size() - 1);
        boolean inOurSchema = isClientSchema(path, path.size() - 1)
                || Sql.fold(String.join(".", path.subList(0, path.size() - 1))).matches("|main|temp|temp\\.main");
        return names().stream()
                .filter(known -> inOurSchema && Sql.sameName(known, name))
                .findFirst()
                .orElseThrow(() -> new GalenaException(
                        ErrorCode.UNKNOWN_TABLE,
                        (forReader
                                        ? "There is no table or cube \"" + String.join(".", path)
                                                + "\" that you may read."
                                        : "There is no table or cube \"" + String.join(".", path)
                                                + "\" in galena.yaml.")
                                + NameSuggestions.didYouMean(name, names())));
    }

    private List<String> names() {
        return Stream.concat(tables.stream(), cubes.stream()).toList();
    }

    private static GalenaException refuse(String message) {
        return new GalenaException(ErrorCode.NOT_ALLOWED, message);
    }
}
