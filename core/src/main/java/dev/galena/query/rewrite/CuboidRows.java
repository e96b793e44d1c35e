package dev.galena.query.rewrite;

import dev.galena.measure.StoredColumn;
import dev.galena.sql.Expression;

/** Names the relation that a rewritten block reads in place of the fact table: the union of its scans. */
public final class CuboidRows {
    public static final String ALIAS = "galena_cuboid";

    private CuboidRows() {}

    /** A reference to one of the relation's columns. */
    public static Expression column(StoredColumn column) {
        return new Expression.Column(ALIAS, column.name());
    }
}
