package dev.galena.query.execute;

import dev.galena.model.Cube;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Dimension;
import dev.galena.model.Grants;
import dev.galena.model.Join;
import dev.galena.model.StarSchema;
import dev.galena.query.QueryRequest;
import dev.galena.query.analyze.CubeFailurePolicy;
import dev.galena.query.analyze.RestrictedTables;
import dev.galena.query.analyze.RowRule;
import dev.galena.query.plan.PeriodSelector;
import dev.galena.query.plan.QueryPlanner;
import dev.galena.snapshot.Snapshot;
import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * How the model's access rules fit its tables and cubes.
 *
 * @param faults the rules that do not fit their tables, by group. A reader in such a group cannot read that table.
 */
public record AccessCheck(Map<String, GalenaException> faults, List<SlowRule> slowRules) {
    /**
     * A group whose row rules keep a cube from serving it.
     *
     * @param dimensions those that the cube lacks for the rules, as galena.yaml would have them. If there are none, the
     *     rules have a form that no cube serves.
     */
    public record SlowRule(String group, String cube, List<String> dimensions) {}

    static AccessCheck of(Snapshot whole, PeriodSelector selector) {
        Map<String, GalenaException> faults = faults(whole);
        List<SlowRule> slow = new ArrayList<>();
        forEachGroup(whole, (group, grants) -> {
            if (!faults.containsKey(group)) {
                Snapshot snapshot = whole.withGrants(Optional.of(grants));
                grants.cubes()
                        .forEach(cube ->
                                slowRule(snapshot, selector, group, cube).ifPresent(slow::add));
            }
        });
        return new AccessCheck(faults, slow);
    }

    static Map<String, GalenaException> faults(Snapshot whole) {
        Map<String, GalenaException> faults = new LinkedHashMap<>();
        forEachGroup(
                whole,
                (group, grants) -> grants.tables()
                        .forEach(table ->
                                fault(whole, grants, table).ifPresent(fault -> faults.putIfAbsent(group, fault))));
        return faults;
    }

    private static void forEachGroup(Snapshot whole, BiConsumer<String, Grants> action) {
        whole.model()
                .access()
                .ifPresent(access -> access.groups()
                        .keySet()
                        .forEach(group -> action.accept(
                                group, new Grants(whole.model(), access, "", Set.of(group), whole.dialect()))));
    }

    /** A table that cannot be read is no fault of its rules. */
    private static Optional<GalenaException> fault(Snapshot snapshot, Grants grants, String table) {
        try {
            new RestrictedTables(snapshot, grants).check(table);
            return Optional.empty();
        } catch (GalenaException fault) {
            CubeFailurePolicy.rethrowIfFatal(fault);
            return Optional.of(fault).filter(found -> !found.code().isUnreadableTable());
        }
    }

    private static Optional<SlowRule> slowRule(Snapshot snapshot, PeriodSelector selector, String group, String name) {
        Grants grants = snapshot.grants().orElseThrow();
        CubeDefinition definition = snapshot.model().requireCube(name);
        try {
            if (definition.tables(snapshot.dialect()).stream().noneMatch(grants::restrictRows)
                    || probes(snapshot, definition)
                            .allMatch(sql -> isServed(snapshot, selector, sql)
                                    || !isServed(snapshot.withGrants(Optional.empty()), selector, sql))) {
                return Optional.empty();
            }
            return Optional.of(new SlowRule(
                    group,
                    name,
                    lackingDimensions(snapshot, snapshot.layout(definition).cube())));
        } catch (GalenaException ofTheCube) {
            CubeFailurePolicy.rethrowIfFatal(ofTheCube);
            return Optional.empty();
        }
    }

    /** A count needs no left join, so there is also one by each dimension that is no column of the facts. */
    private static Stream<String> probes(Snapshot snapshot, CubeDefinition definition) {
        Cube cube = snapshot.layout(definition).cube();
        String count = "SELECT count(*) FROM " + Sql.name(definition.name());
        return Stream.concat(
                Stream.of(count),
                Stream.concat(cube.dimensions().stream(), cube.derived().stream())
                        .map(Dimension::name)
                        .filter(column -> cube.star().factSchema().find(column).isEmpty())
                        .map(column -> count + " GROUP BY " + Sql.name(column)));
    }

    /** A cube that is not built yet is named in the plan too. */
    private static boolean isServed(Snapshot snapshot, PeriodSelector selector, String sql) {
        try {
            return new QueryPlanner(snapshot, selector, QueryRequest.of(sql))
                    .plan()
                    .plan()
                    .blocks()
                    .get(0)
                    .cube()
                    .isPresent();
        } catch (GalenaException fault) {
            if (fault.code() == ErrorCode.SEALED) {
                return false;
            }
            if (fault.code() == ErrorCode.UNKNOWN_COLUMN) {
                // The dimension is hidden, so no statement needs it.
                return true;
            }
            throw fault;
        }
    }

    /** A rule on the facts needs its columns. One on a joined table needs that join's keys, to look the table up. */
    private static List<String> lackingDimensions(Snapshot snapshot, Cube cube) {
        Grants grants = snapshot.grants().orElseThrow();
        StarSchema star = cube.star();
        Dialect dialect = snapshot.dialect();
        Stream<Expression> ofFacts = new RowRule(snapshot, grants, star.factTable())
                .conditions().stream()
                        .flatMap(condition -> condition.columns().stream())
                        .flatMap(column -> column.path().stream()
                                .flatMap(part -> star.factSchema().find(part).stream())
                                .limit(1))
                        .map(column -> new Expression.Column(StarSchema.FACT, column.name()));
        Stream<Expression> keys = star.joins().stream()
                .filter(join -> grants.restrictRows(join.table()))
                .flatMap(join -> join.keys().stream().map(Join.Key::left));
        return Stream.concat(ofFacts, keys)
                .filter(needed -> {
                    Expression canonical = star.canonical(needed, Map.of(), dialect);
                    return !cube.time().readsOnlyTime(canonical)
                            && cube.dimensions().stream()
                                    .noneMatch(
                                            dimension -> dimension.expression().equals(canonical));
                })
                .map(needed -> star.describe(needed, dialect))
                .distinct()
                .toList();
    }
}
