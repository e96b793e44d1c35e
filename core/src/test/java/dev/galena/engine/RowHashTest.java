package dev.galena.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import dev.galena.testing.HashOverride;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowHashTest {
    /** Values of each type, over a number i. */
    private static final Map<String, String> VALUES = new TreeMap<>(Map.ofEntries(
            Map.entry("BOOLEAN", "i % 3 = 0"),
            Map.entry("TINYINT", "i % 256 - 128"),
            Map.entry("SMALLINT", "i * 13 - 32768"),
            Map.entry("INTEGER", "i * 858993 - 2147483648"),
            Map.entry("BIGINT", "(i - 2500) * 3689348814741910"),
            Map.entry("UBIGINT", "i * 1844674407370955"),
            Map.entry("DECIMAL(4,4)", "((i - 2500) * 0.0003)"),
            Map.entry("DECIMAL(9,0)", "(i - 2500) * 399999"),
            Map.entry("DECIMAL(10,2)", "(i - 2500) * 0.01"),
            Map.entry("DECIMAL(18,3)", "(i - 2500) * 399999999999.999"),
            Map.entry("DECIMAL(38,2)", "i - 2500"),
            Map.entry("FLOAT", "coalesce(['nan', '-nan', 'inf', '-0.0', '0', '1e-44'][i], ((i - 2500) / 8)::VARCHAR)"),
            Map.entry(
                    "DOUBLE", "coalesce(['nan', '-nan', '-inf', '-0.0', '0', '5e-324'][i], ((i - 2500) / 8)::VARCHAR)"),
            Map.entry("VARCHAR", "repeat(['a', 'é', '杭', '😀', chr(0)][i % 5 + 1], i % 301)"),
            Map.entry("BLOB", "unhex(repeat('ff00', i % 41) || repeat('80', i % 2))"),
            Map.entry("UUID", "'00000000-0000-0000-0000-' || lpad(i::VARCHAR, 12, '0')"),
            Map.entry("INTEGER[]", "[i, NULL]"),
            Map.entry("DATE", times(0)),
            Map.entry("TIMESTAMP_S", times(0)),
            Map.entry("TIMESTAMP_MS", times(0)),
            Map.entry("TIMESTAMP", times(0)),
            Map.entry("TIMESTAMP WITH TIME ZONE", times(0) + " || CASE WHEN i NOT IN (1, 2) THEN '+08' ELSE '' END"),
            Map.entry("TIMESTAMP_NS", times(1700)),
            Map.entry("TIMESTAMPTZ_NS", times(1700) + " || CASE WHEN i NOT IN (1, 2) THEN '+08' ELSE '' END")));

    /** The sum of their hashes, as the first release computed it. These never change. */
    private static final String STORED = """
            cb521fd701becf71 BIGINT
            dd8b6c44c113688c BLOB
            adbe4f047f6376e2 BOOLEAN
            f3e5f20b808003a1 DATE
            b1565bb094775279 DECIMAL(10,2)
            fa957bee5d5011d4 DECIMAL(18,3)
            833fafe1243c57c9 DECIMAL(38,2)
            2981c42c9851ede6 DECIMAL(4,4)
            bdce55557ac13a7b DECIMAL(9,0)
            65fc778c592d61f9 DOUBLE
            c0efe61547ae36fc FLOAT
            928b6fd66bb1a6fc INTEGER
            6f00c18b20a3c12c INTEGER[]
            8086cda24b9e77ba SMALLINT
            6c9bc2aef9f76452 TIMESTAMP
            cabe6ab83223f670 TIMESTAMP WITH TIME ZONE
            45b3b246ea7a8903 TIMESTAMPTZ_NS
            4ba2375eaf872324 TIMESTAMP_MS
            c2814ab335ab9670 TIMESTAMP_NS
            9305dda6cabc15b2 TIMESTAMP_S
            40a6777b136515fb TINYINT
            cbaaa919d7027fba UBIGINT
            c91b82b957d16cd9 UUID
            b79479e6abc21b0e VARCHAR
            """;

    @TempDir
    Path folder;

    private Engine engine;

    private static String times(int firstYear) {
        return "coalesce(['infinity', '-infinity'][i], lpad((" + firstYear + " + 1 + i % "
                + (firstYear == 0 ? 9000 : 500) + ")::VARCHAR, 4, '0') || '-12-31 23:59:58.123456' || i % 1000)";
    }

    @BeforeEach
    void open() {
        engine = new Engine(ZoneId.of("America/New_York"), 1L << 28, folder);
    }

    @AfterEach
    void close() {
        engine.close();
    }

    @Test
    void theChosenFormGivesTheStoredValues() {
        assertThat(sums(engine.rowHash())).isEqualTo(STORED);
    }

    @Test
    void thisDuckDbComputesItNatively() {
        assertThat(engine.rowHash())
                .as("If DuckDB's hash() has changed, results stay right, but first scans are slower")
                .isEqualTo(RowHash.BUILT_IN);
    }

    @Test
    void anotherHashInDuckDbChangesNoValue() {
        HashOverride.install(engine);
        assertThat(sums(RowHash.BUILT_IN)).isNotEqualTo(STORED);
        assertThat(engine.rowHash()).isEqualTo(RowHash.PORTABLE);
        assertThat(sums(engine.rowHash())).isEqualTo(STORED);
    }

    @Test
    void aHashThatCannotBeCalledIsNotUsed() {
        try (Session session = engine.session()) {
            session.execute("CREATE MACRO hash() AS 1");
        }
        assertThat(sums(engine.rowHash())).isEqualTo(STORED);
    }

    private String sums(RowHash hash) {
        StringBuilder lines = new StringBuilder();
        VALUES.forEach((name, values) -> {
            SqlType type = new SqlType(name);
            String rows = "SELECT " + Sql.cast("CASE WHEN i % 97 <> 96 THEN " + values + " END", type)
                    + " AS v FROM range(5000) AS numbers(i)";
            String sum = engine.list(
                            "SELECT sum(" + hash.of(List.of(new RowHash.Value("v", type))) + ") FROM (" + rows + ")",
                            row -> row.getString(1))
                    .get(0);
            lines.append("%016x %s\n".formatted(new BigInteger(sum).longValue(), name));
        });
        return lines.toString();
    }
}
