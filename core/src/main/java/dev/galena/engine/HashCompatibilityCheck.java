package dev.galena.engine;

import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Tells whether a database's {@code hash()} is the function that {@link HashFunctions} defines. */
final class HashCompatibilityCheck {
    private static final String SIGNED = "i * 3 - 100";
    private static final String FLOATS =
            "coalesce(['nan', 'inf', '-inf', '0', '-0.0'][i], CAST(1 / (i - 32.5) AS VARCHAR))";
    private static final String TIMES =
            "coalesce(['infinity', '-infinity'][i], (1937 + i) || '-02-03 04:05:06.123456789')";
    private static final String TEXTS = "repeat(chr(CAST(48 + i * i AS INTEGER)), i // 4) || repeat('x', i % 4 * i)";

    /** Values of a type, as SQL over a number {@code i} from 0 to 63. */
    private record Sample(String type, String values) {}

    /** One for each type that {@link RowHash} does not turn into text, and for each width of decimal. */
    private static final List<Sample> SAMPLES = List.of(
            new Sample("BOOLEAN", "i % 2 = 0"),
            new Sample("TINYINT", SIGNED),
            new Sample("SMALLINT", SIGNED),
            new Sample("INTEGER", SIGNED),
            new Sample("BIGINT", "(i - 32) * 123456789012345678"),
            new Sample("DECIMAL(4,1)", SIGNED),
            new Sample("DECIMAL(9,2)", SIGNED),
            new Sample("DECIMAL(18,12)", SIGNED),
            new Sample("FLOAT", FLOATS),
            new Sample("DOUBLE", FLOATS),
            new Sample("VARCHAR", TEXTS),
            new Sample("BLOB", "encode(" + TEXTS + ")"),
            new Sample("DATE", TIMES),
            new Sample("TIMESTAMP_S", TIMES),
            new Sample("TIMESTAMP_MS", TIMES),
            new Sample("TIMESTAMP", TIMES),
            new Sample("TIMESTAMP_NS", TIMES),
            new Sample("TIMESTAMP WITH TIME ZONE", TIMES),
            new Sample("TIMESTAMPTZ_NS", TIMES));

    private HashCompatibilityCheck() {}

    /** Returns the built-in form of the hash if it is right for all the samples, and else the portable one. */
    static RowHash choose(Session session) {
        List<Field> fields = new ArrayList<>();
        SAMPLES.forEach(sample -> fields.add(new Field("v" + fields.size(), new SqlType(sample.type()))));
        String rows = "SELECT "
                + Sql.list(
                        IntStream.range(0, fields.size()).boxed().toList(),
                        index -> Sql.cast(
                                        "CASE WHEN i < 63 THEN "
                                                + SAMPLES.get(index).values() + " END",
                                        fields.get(index).type())
                                + " AS " + fields.get(index).name())
                + " FROM range(64) AS numbers(i)";
        try {
            long differences = session.number("SELECT count(*) FROM (" + rows + ") WHERE (CAST("
                    + RowHash.BUILT_IN.ofColumns(fields) + " AS HUGEINT) - " + RowHash.PORTABLE.ofColumns(fields)
                    + ") % 18446744073709551616 IS DISTINCT FROM 0");
            return differences == 0 ? RowHash.BUILT_IN : RowHash.PORTABLE;
        } catch (GalenaException unusable) {
            // The portable form is right in any case.
            return RowHash.PORTABLE;
        }
    }
}
