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
 * A planned statement whose WHERE literals may change. It holds while the catalog and its tables stay as they were.
 *
 * @param variable which of the shape's literals may change
 * @param slots where those stand in the conditions
 * @param filters conditions over one axis each
 * @param grouped the axes that the scan groups by
 * @param lookups the looked-up tables
 */
record PlanTemplate(
        BitSet variable,
        IdentityHashMap<Expression.Literal, QueryFingerprint.Slot> slots,
        Workspace.UnleasedSnapshot view,
        List<Table> tables,
        ScanPlanner planner,
        List<Expression> timeConditions,
        CuboidProjection projection,
        List<Table> lookups,
        List<Filter> filters,
        List<Integer> grouped,
        ResultFinisher finish,
        List<Field> columns,
        boolean approximate) {

    /** A condition over {@link ColumnDictionary#VALUE}. */
    record Filter(int axis, Expression condition) {}

    boolean holdsIn(Workspace.UnleasedSnapshot now) {
        return now.version() == view.version()
                && tables.stream()
                        .allMatch(table -> now.source().table(table.name()).equals(table));
    }

    /** A condition with the literals of another statement of the same shape. */
    Expression fill(Expression condition, QueryFingerprint queryFingerprint) {
        return condition.replace(part -> part instanceof Expression.Literal literal
                ? Optional.ofNullable(slots.get(literal)).map(slot -> slot.fill(literal, queryFingerprint))
                : Optional.empty());
    }
}
