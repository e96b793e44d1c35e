package dev.galena.query.memory;

import dev.galena.query.plan.ScanPlanner;
import dev.galena.snapshot.Workspace;
import dev.galena.source.Table;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;

/**
 * A cached plan in which the literals of WHERE and ON can be replaced. It is valid while the catalog and its tables are
 * unchanged.
 *
 * @param variableLiterals the indexes of the fingerprint's literals that may change
 * @param slots where those literals occur in the conditions
 * @param filters conditions on one key column each
 * @param groupColumns the key columns to group by
 * @param lookups the lookup tables
 */
record PlanTemplate(
        BitSet variableLiterals,
        IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> slots,
        Workspace.UnleasedSnapshot plannedOn,
        List<Table> tables,
        ScanPlanner planner,
        List<Expression> timeConditions,
        CuboidProjection projection,
        List<Table> lookups,
        List<Filter> filters,
        List<Integer> groupColumns,
        ResultFinisher finisher,
        List<Field> columns,
        boolean approximate) {

    /** A condition over {@link ColumnDictionary#VALUE}. */
    record Filter(int column, Expression condition) {}

    boolean isValidIn(Workspace.UnleasedSnapshot now) {
        return now.version() == plannedOn.version()
                && tables.stream()
                        .allMatch(table -> now.source().table(table.name()).equals(table));
    }

    /** A condition with the literals of another statement that has the same fingerprint. */
    Expression fill(Expression condition, QueryFingerprint fingerprint) {
        return condition.replace(part -> part instanceof Expression.Literal literal
                ? Optional.ofNullable(slots.get(literal)).map(slot -> slot.fill(literal, fingerprint))
                : Optional.empty());
    }
}
