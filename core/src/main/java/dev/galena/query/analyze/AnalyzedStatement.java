package dev.galena.query.analyze;

import dev.galena.model.FromClauseFlattener;
import dev.galena.model.TableSchema;
import dev.galena.model.UnsupportedSqlException;
import dev.galena.query.ClientDialect;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryRequest;
import dev.galena.query.kylin.KylinTranslator;
import dev.galena.query.postgres.PostgresParser;
import dev.galena.query.postgres.PostgresTranslator;
import dev.galena.snapshot.Snapshot;
import dev.galena.source.Table;
import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A user's statement, validated and expanded. In its tree, a table of the model is always named {@code temp.main.name},
 * so any other name is a CTE.
 */
public final class AnalyzedStatement implements FromClauseFlattener.TableResolver {
    private final Snapshot snapshot;
    private final Dialect dialect;
    private final Input input;
    private final Query query;
    private final Map<String, List<Field>> tables = new LinkedHashMap<>();
    private final Map<String, Query.Cte> ctes = new HashMap<>();
    private final boolean hasAmbiguousCteNames;
    private final List<QueryPlan.Copy> copies;
    private final MeasureExpander measures;
    private @Nullable String sourceSql;

    /**
     * A statement before its measures and views are expanded.
     *
     * @param asWritten the tree that its text stands for, unless that text must not be given to DuckDB
     */
    private record Input(
            String sql,
            ClientDialect client,
            Optional<Query> asWritten,
            Optional<PostgresTranslator.Translation> fromPostgres,
            Query prepared) {}

    /** Analyzes a statement as far as its types. Only {@link #withValues} gives one that may run. */
    public AnalyzedStatement(Snapshot snapshot, QueryRequest request) {
        this(
                snapshot,
                read(
                        snapshot,
                        request,
                        query -> ParameterValue.substitute(
                                query,
                                request.parameters().stream()
                                        .map(ParameterValue::of)
                                        .toList(),
                                snapshot.dialect())),
                new MeasureExpander.Mode.Types());
    }

    public static List<Optional<SqlType>> parameterTypes(Snapshot snapshot, QueryRequest request) {
        AnalyzedStatement unbound = new AnalyzedStatement(
                snapshot, read(snapshot, request, UnaryOperator.identity()), new MeasureExpander.Mode.Types());
        return snapshot.workspace().engine().bindParameters(unbound.sourceSql(), unbound.tables);
    }

    private static Input read(Snapshot snapshot, QueryRequest request, UnaryOperator<Query> fillParameters) {
        Dialect dialect = snapshot.dialect();
        ClientDialect client = request.dialect();
        Query written = parse(request.sql(), client, dialect);
        Query checked = QueryValidator.validate(written, snapshot);
        PlanDepthEstimator.requireShallow(checked);
        Query filled = fillParameters.apply(checked);
        Optional<PostgresTranslator.Translation> fromPostgres = client.kind() == ClientDialect.Kind.POSTGRES
                ? Optional.of(new PostgresTranslator(
                                new FragmentAnalyzer(snapshot),
                                client.zoneOr(snapshot.model().zone()),
                                client.sessionValues())
                        .translate(filled))
                : Optional.empty();
        Query translated = fromPostgres
                .map(PostgresTranslator.Translation::query)
                .orElseGet(() -> KylinTranslator.translate(filled, client, dialect, new FragmentAnalyzer(snapshot)));
        return new Input(
                request.sql(),
                client,
                Optional.of(checked)
                        .filter(tree -> fromPostgres.isEmpty()
                                && snapshot.grants().isEmpty()
                                && !written.contains(QueryValidator::needsRewriting)),
                fromPostgres,
                new StatementExpander(snapshot).prepare(translated));
    }

    private AnalyzedStatement(Snapshot snapshot, Input input, MeasureExpander.Mode mode) {
        this.snapshot = snapshot;
        this.input = input;
        dialect = snapshot.dialect();
        measures = new MeasureExpander(snapshot, input.prepared(), mode);
        query = new StatementExpander(snapshot).expand(input.prepared(), measures);
        for (Relation relation : query.collect(Relation.class)) {
            tableOf(relation)
                    .ifPresent(table -> tables.put(table.name(), table.schema().fields()));
        }
        copies = tables.keySet().stream()
                .flatMap(table -> snapshot.model().baseTables(table).stream())
                .distinct()
                .flatMap(table -> snapshot.source().table(table.name()).copiedAt().stream()
                        .map(time -> new QueryPlan.Copy(
                                table.name(),
                                time.truncatedTo(ChronoUnit.SECONDS).toString())))
                .toList();
        List<Query.Cte> all = query.allCtes();
        all.forEach(cte -> ctes.put(Sql.fold(cte.name()), cte));
        hasAmbiguousCteNames = ctes.size() < all.size()
                // A sampled table keeps its bare name.
                || query.collect(Relation.Other.class).stream()
                        .anyMatch(sampled -> ctes.containsKey(Sql.fold(sampled.bareName()))
                                && tableOf(sampled).isPresent());
    }

    /**
     * The statement to run. Measures over time and in joins get blocks of their own, for which the runner finds the
     * periods of the result rows.
     */
    public AnalyzedStatement withValues(QueryRunner runner) {
        if (!measures.splitsBlocks()) {
            return this;
        }
        return new AnalyzedStatement(
                snapshot,
                input,
                new MeasureExpander.Mode.Values(part -> runner.rows(new AnalyzedStatement(
                        snapshot,
                        new Input("", input.client(), Optional.empty(), Optional.empty(), part),
                        new MeasureExpander.Mode.Types()))));
    }

    /** Whether its tree was computed from its literals, so that no other literal may take their place. */
    public boolean dependsOnLiterals() {
        return measures.splitsBlocks();
    }

    /** Whether it could have another tree a moment later, although it names no clock function. */
    public boolean dependsOnClock() {
        return measures.readsClock();
    }

    /** Parses SQL as its client means it. */
    public static Query parse(String sql, ClientDialect client, Dialect dialect) {
        return client.kind() == ClientDialect.Kind.POSTGRES ? PostgresParser.parse(sql, dialect) : dialect.parse(sql);
    }

    /** Parses SQL of this statement's client. */
    public Query parse(String sql) {
        return parse(sql, input.client(), dialect);
    }

    public static Relation.Table tableReference(String table, String alias, List<String> columnAliases) {
        return new Relation.Table(List.of("temp", "main", table), alias, columnAliases);
    }

    /** Whether a node is a DESCRIBE, which reads no rows of the query inside it. */
    public static boolean isDescribe(Node node) {
        return node instanceof Relation.Other other
                && other.syntax().property("show_type").equals("DESCRIBE");
    }

    public Query query() {
        return query;
    }

    /** The SQL that answers the statement from the source alone. */
    public synchronized String sourceSql() {
        if (sourceSql == null) {
            // The original text is used whenever nothing had to be rewritten, so that printing cannot change its
            // meaning and errors quote it.
            Query lowered = AggregateLowering.lower(query, dialect);
            sourceSql = input.asWritten().filter(lowered::equals).isPresent() ? input.sql() : dialect.print(lowered);
        }
        return sourceSql;
    }

    /** The copies of the database tables that it mentions, also as members of a union. */
    public List<QueryPlan.Copy> copies() {
        return copies;
    }

    /** The names of the model's tables that it mentions. */
    public Set<String> tables() {
        return tables.keySet();
    }

    /**
     * Whether a CTE shares its name with another CTE or a sampled table. A name then does not identify a CTE, so no
     * part of the query may be moved.
     */
    public boolean hasAmbiguousCteNames() {
        return hasAmbiguousCteNames;
    }

    public boolean isApproximate() {
        return query.contains(node -> (node instanceof Expression.Call call
                        && call.name().startsWith("approx_"))
                || (node instanceof Expression.Other other
                        && Sql.fold(other.syntax().property("function_name")).startsWith("approx_")));
    }

    /** Binds the statement to the source tables, and returns its result columns. Fails if it is invalid. */
    public List<Field> bind() {
        try {
            List<Field> fields = snapshot.workspace().engine().bind(sourceSql(), tables);
            return input.fromPostgres()
                    .map(translation -> translation.name(fields))
                    .orElse(fields);
        } catch (GalenaException fault) {
            throw withMeasureHint(sourceSql().equals(input.sql()) ? fault : fault.withoutExcerpt());
        }
    }

    /** Explains an unknown column that has the name of a measure. */
    private GalenaException withMeasureHint(GalenaException fault) {
        return input.prepared().collect(Relation.Table.class).stream()
                .filter(table -> fault.code() == ErrorCode.UNKNOWN_COLUMN)
                .flatMap(table -> CubeView.of(table, snapshot).stream())
                .flatMap(view -> view.measures().stream())
                .filter(name -> Sql.fold(fault.getMessage()).contains("column \"" + Sql.fold(name) + "\""))
                .findFirst()
                .map(name -> new GalenaException(
                        fault.code(),
                        "There is no column \"" + name + "\". That is a measure: write measure("
                                + dialect.printAsWritten(new Expression.Column(name)) + ")."))
                .orElse(fault);
    }

    /** Whether a subquery uses no column of the queries around it. */
    public boolean isUncorrelated(Query subquery, List<Query.Cte> visible) {
        Query wrapped =
                Query.Select.of(List.of(Expression.Literal.TRUE), new Relation.Derived(subquery, "", List.of()));
        return bindAlone(wrapped, visible).isPresent();
    }

    /** The result columns of a part of the statement; absent if it uses a column of the queries around it. */
    public Optional<List<Field>> bindAlone(Query part, List<Query.Cte> visible) {
        try {
            return Optional.of(snapshot.workspace()
                    .engine()
                    .bind(print(visible.isEmpty() ? part : new Query.With(visible, part)), tables));
        } catch (GalenaException correlated) {
            return Optional.empty();
        }
    }

    public String print(Query tree) {
        return dialect.print(AggregateLowering.lower(tree, dialect));
    }

    /** The table of the model that a relation names, sampled or not. */
    public Optional<Table> tableOf(Relation relation) {
        return tableOf(relation, snapshot);
    }

    static Optional<Table> tableOf(Relation relation, Snapshot snapshot) {
        Optional<String> name = Optional.empty();
        if (relation instanceof Relation.Table table && table.path().size() > 1) {
            name = Optional.of(table.name());
        } else if (relation instanceof Relation.Other other
                && other.syntax().kind().equals("BASE_TABLE")) {
            name = Optional.of(other.syntax().property("table_name"));
        }
        return name.flatMap(snapshot.model()::table)
                .map(definition -> snapshot.source().table(definition.name()));
    }

    @Override
    public Optional<Query.Cte> cte(Relation.Table reference) {
        return reference.path().size() > 1
                ? Optional.empty()
                : Optional.ofNullable(ctes.get(Sql.fold(reference.name())));
    }

    @Override
    public TableSchema schema(Relation.Table reference) {
        return tableOf(reference)
                .orElseThrow(() -> new UnsupportedSqlException(reference.name() + " is recursive."))
                .schema();
    }
}
