package dev.galena.query.analyze;

import dev.galena.model.FlatFromClause;
import dev.galena.model.FromClauseFlattener;
import dev.galena.model.TableSchema;
import dev.galena.model.UnsupportedSqlException;
import dev.galena.snapshot.Snapshot;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the {@link MeasureSource}s of one FROM clause, and the one that a call of {@code measure} means. */
final class MeasureSourceFinder implements FromClauseFlattener.TableResolver {
    private final Snapshot snapshot;
    private final List<Query.Cte> ctes;
    private final Predicate<Query> isUncorrelated;
    private final List<MeasureSource> sources = new ArrayList<>();
    private String whyNoSource = "";

    /** @param ctes all the statement's CTEs */
    MeasureSourceFinder(Snapshot snapshot, Relation from, List<Query.Cte> ctes, Predicate<Query> isUncorrelated) {
        this.snapshot = snapshot;
        this.ctes = ctes;
        this.isUncorrelated = isUncorrelated;
        visit(from, false);
    }

    List<MeasureSource> sources() {
        return sources;
    }

    private void visit(Relation from, boolean optional) {
        if (from instanceof Relation.Join join) {
            visit(join.left(), optional || join.kind() == Relation.Join.Kind.RIGHT);
            visit(join.right(), optional || join.kind() == Relation.Join.Kind.LEFT);
        } else if (from instanceof Relation.Other) {
            from.children().stream().filter(Relation.class::isInstance).forEach(side -> visit((Relation) side, true));
        } else if (!(from instanceof Relation.None)) {
            try {
                add(from, optional);
            } catch (UnsupportedSqlException fault) {
                whyNoSource = " " + fault.getMessage();
            }
        }
    }

    private void add(Relation item, boolean optional) {
        FlatFromClause flat = FromClauseFlattener.flatten(item, snapshot.dialect(), this);
        if (flat.tables().size() > 1) {
            throw new UnsupportedSqlException("A subquery in FROM has a join. Join in the SELECT of the measure.");
        }
        Optional<CubeView> view = CubeView.of(
                AnalyzedStatement.tableReference(flat.tables().get(0).table(), "", List.of()), snapshot);
        if (view.isEmpty()) {
            return;
        }
        if (!flat.filters().stream().flatMap(MeasureSourceFinder::subqueries).allMatch(isUncorrelated)) {
            throw new UnsupportedSqlException(
                    "A subquery in FROM filters by a correlated subquery. Write that as IN, or move it out.");
        }
        sources.add(new MeasureSource(view.get(), item, flat, sources.size(), optional));
    }

    /** The outermost queries in an expression or a FROM clause. */
    static Stream<Query> subqueries(Node node) {
        return node instanceof Query query
                ? Stream.of(query)
                : node.children().stream().flatMap(MeasureSourceFinder::subqueries);
    }

    /** The source of {@code measure(name)} or {@code measure(alias.name)}. */
    MeasureSource sourceOf(Expression.Column name) {
        List<MeasureSource> found = sources.stream()
                .filter(source -> name.qualifier().isEmpty() || Sql.sameName(source.alias(), name.qualifier()))
                .toList();
        if (found.isEmpty()) {
            throw new GalenaException(
                    ErrorCode.INVALID_QUERY,
                    "measure(" + String.join(".", name.path())
                            + ") needs a cube in the FROM clause of its own SELECT, or a subquery or CTE that only"
                            + " filters and renames a cube's rows." + whyNoSource);
        }
        Predicate<MeasureSource> hasMeasure =
                source -> source.view().measures().stream().anyMatch(measure -> Sql.sameName(measure, name.name()));
        found = narrowed(found, hasMeasure);
        found = narrowed(found, MeasureSource::isView);
        if (found.size() > 1) {
            throw new GalenaException(
                    ErrorCode.INVALID_QUERY,
                    "measure(" + name.name() + ") could mean several cubes in FROM. Write measure(alias.name).");
        }
        CubeView view = found.get(0).view();
        if (!hasMeasure.test(found.get(0))) {
            throw new GalenaException(
                    ErrorCode.UNKNOWN_COLUMN,
                    view.cube().name() + " has no measure \"" + name.name() + "\"."
                            + NameSuggestions.didYouMean(name.name(), view.measures()));
        }
        return found.get(0);
    }

    private static List<MeasureSource> narrowed(List<MeasureSource> found, Predicate<MeasureSource> preferred) {
        return found.stream().anyMatch(preferred)
                ? found.stream().filter(preferred).toList()
                : found;
    }

    @Override
    public Optional<Query.Cte> cte(Relation.Table reference) {
        List<Query.Cte> named = ctes.stream()
                .filter(cte -> Sql.sameName(cte.name(), reference.bareName()))
                .distinct()
                .toList();
        if (named.size() > 1) {
            throw new UnsupportedSqlException("Two CTEs are named " + reference.name() + ". Rename one.");
        }
        return named.stream().findFirst();
    }

    @Override
    public TableSchema schema(Relation.Table reference) {
        return StatementExpander.schemaOf(reference, snapshot)
                .orElseThrow(() -> new UnsupportedSqlException(reference.name() + " is recursive."));
    }
}
