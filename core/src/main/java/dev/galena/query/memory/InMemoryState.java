package dev.galena.query.memory;

import dev.galena.measure.Measure;
import dev.galena.measure.SketchMeasure;
import dev.galena.measure.StoredColumn;
import dev.galena.query.rewrite.CuboidRows;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * One state column as it is held in memory: a sketch, or a long. An exact number is held as its unscaled value.
 *
 * @param loadSql the aggregate that merges the cuboid's column into that form
 * @param sketch the kind of sketch; empty for other states
 */
record InMemoryState(Kind kind, StoredColumn column, String loadSql, String sketch) {
    /** Stands for NULL. No loaded number equals it. */
    static final long NULL = Long.MIN_VALUE;

    /** How states merge. */
    enum Kind {
        ADD,
        ADD_DOUBLES,
        LEAST,
        GREATEST,
        SKETCH
    }

    /** Absent for a measure that Java does not merge. */
    static Optional<InMemoryState> of(Measure measure) {
        StoredColumn column = measure.columns().get(0);
        if (measure.columns().size() > 1) {
            return Optional.empty();
        }
        String merged = measure.merge(List.of(Sql.name(CuboidRows.ALIAS, column.name())), Measure.Reducer.EVERY_ROW)
                .get(0);
        if (measure instanceof SketchMeasure sketch) {
            return Optional.of(new InMemoryState(Kind.SKETCH, column, "to_base64(" + merged + ")", sketch.kind()));
        }
        Optional<Kind> known = switch (column.prefix()) {
            case "min" -> Optional.of(Kind.LEAST);
            case "max" -> Optional.of(Kind.GREATEST);
            case "count", "sum" -> Optional.of(column.type().equals(SqlType.DOUBLE) ? Kind.ADD_DOUBLES : Kind.ADD);
            default -> Optional.empty();
        };
        if (known.isEmpty()) {
            return Optional.empty();
        }
        Kind kind = known.get();
        if (kind == Kind.ADD_DOUBLES) {
            return Optional.of(new InMemoryState(kind, column, merged, ""));
        }
        int scale = column.type().scale();
        String whole = Sql.cast(merged, SqlType.decimal(38, scale)) + " * " + BigInteger.TEN.pow(scale);
        // Eighteen digits fit in a long, and cannot equal the NULL marker. A larger number fails the load.
        return column.type().isExactNumber()
                ? Optional.of(new InMemoryState(
                        kind, column, Sql.cast(Sql.cast(whole, SqlType.decimal(18, 0)), SqlType.BIGINT), ""))
                : Optional.empty();
    }

    long read(ResultSet row, int index) throws SQLException {
        // Adding zero turns a negative zero, whose bits equal the NULL marker, into a positive zero.
        long bits =
                kind == Kind.ADD_DOUBLES ? Double.doubleToRawLongBits(row.getDouble(index) + 0.0) : row.getLong(index);
        return row.wasNull() ? NULL : bits;
    }

    /** A merged state that is not a sketch, as text that casts to the column's type. */
    Optional<String> text(long value) {
        if (value == NULL) {
            return Optional.empty();
        }
        return Optional.of(
                kind == Kind.ADD_DOUBLES
                        ? Double.toString(Double.longBitsToDouble(value))
                        : BigDecimal.valueOf(value, column.type().scale()).toPlainString());
    }
}
