package dev.galena.server.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.Shop;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each type, in text and in binary, as pgjdbc reads and writes it. */
@ExtendWith(PostgresFixture.Shared.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ValuesTest {
    private Connection text;
    private Connection binary;

    @BeforeAll
    void connect(PostgresFixture postgres) throws SQLException {
        text = postgres.connect("binaryTransfer=false");
        binary = postgres.connect("prepareThreshold=-1");
        PostgresFixture.run(text, "SET TIME ZONE 'Asia/Kolkata'");
    }

    @AfterAll
    void disconnect() throws SQLException {
        text.close();
        binary.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            true                                              | bool        | t
            255::UTINYINT                                     | int2        | 255
            4294967295::UINTEGER                              | int8        | 4294967295
            18446744073709551615::UBIGINT                     | numeric     | 18446744073709551615
            '-170141183460469231731687303715884105728'::HUGEINT | numeric   | -170141183460469231731687303715884105728
            0.00::DECIMAL(9,2)                                | numeric     | 0.00
            -0.0000000120::DECIMAL(38,10)                     | numeric     | -0.0000000120
            100000000::DECIMAL(12,1)                          | numeric     | 100000000.0
            0.1::REAL                                        | float4      | 0.1
            '-inf'::DOUBLE                                    | float8      | -Infinity
            'a'::ENUM('a')                                    | text        | a
            'a\\x00'::BLOB                                    | bytea       | \\x6100
            '0044-03-15 (BC)'::DATE                           | date        | 0044-03-15 BC
            '12345-01-02'::DATE                               | date        | 12345-01-02
            '-infinity'::DATE                                 | date        | -infinity
            'infinity'::TIMESTAMP                             | timestamp   | infinity
            'infinity'::TIMESTAMPTZ                           | timestamptz | infinity
            '0001-12-31 (BC) 10:00:00.25'::TIMESTAMP          | timestamp   | 0001-12-31 10:00:00.25 BC
            '2024-09-29 03:00:00.000001999'::TIMESTAMP_NS     | timestamp   | 2024-09-29 03:00:00.000001
            '2024-01-01 00:00Z'::TIMESTAMPTZ                  | timestamptz | 2024-01-01 05:30:00+05:30
            '10:00:00.5-02'::TIMETZ                           | timetz      | 10:00:00.5-02
            INTERVAL '14 months -3 days 100 hours'            | interval    | 1 year 2 mons -3 days +100:00:00
            -INTERVAL '1.5 seconds'                           | interval    | -00:00:01.5
            ['a b', NULL, 'null', '"', '']                    | _text       | {"a b",NULL,"null","\\"",""}
            [1, NULL]::INTEGER[2]                             | _int4       | {1,NULL}
            []::BIGINT[]                                      | _int8       | {}
            [[1], []]                                         | json        | [[1],[]]
            {'day': DATE '2024-01-01'}                        | json        | {"day":"2024-01-01"}
            """)
    void aResultReadsTheSameInBothForms(String expression, String type, String written) throws SQLException {
        try (PreparedStatement inText = text.prepareStatement("SELECT " + expression);
                PreparedStatement inBinary = binary.prepareStatement("SELECT " + expression);
                ResultSet first = inText.executeQuery();
                ResultSet second = inBinary.executeQuery()) {
            assertThat(first.next() && second.next()).isTrue();
            assertThat(first.getMetaData().getColumnTypeName(1)).isEqualTo(type);
            assertThat(first.getString(1)).isEqualTo(written);
            assertThat(read(second, type)).isEqualTo(read(first, type));
        }
    }

    static Stream<Object> parameters() {
        return Stream.of(
                true,
                -5,
                Long.MIN_VALUE,
                Double.NaN,
                1e-300,
                "it's 杭州 $1 ?",
                new byte[] {0, -1, 92},
                new BigDecimal("-99999999999999999999.000000000000000001"),
                new BigDecimal("0.000"),
                new BigDecimal("0.0000001"),
                new BigDecimal("170141183460469231731687303715884105727"),
                new UUID(-1, 5),
                LocalDate.of(-43, 3, 15),
                LocalDate.of(12_345, 1, 2),
                LocalDate.MAX,
                LocalTime.of(0, 0, 0, 1000),
                LocalDateTime.of(2024, 9, 29, 3, 0),
                LocalDateTime.of(-1, 1, 1, 0, 0),
                LocalDateTime.MIN,
                OffsetDateTime.parse("1969-12-31T23:59:59.999999Z"),
                new long[] {1, -2},
                new String[] {"a,b", null, "\\\"'", " "});
    }

    @ParameterizedTest
    @MethodSource("parameters")
    void aParameterSurvivesARoundTrip(Object value) throws SQLException {
        for (Connection connection : List.of(text, binary)) {
            try (PreparedStatement echo = connection.prepareStatement("SELECT ?")) {
                echo.setObject(1, value);
                ResultSet result = echo.executeQuery();
                assertThat(result.next()).isTrue();
                Object expected = value instanceof long[] numbers
                        ? Arrays.stream(numbers).boxed().toArray()
                        : value;
                assertThat(read(result, result.getMetaData().getColumnTypeName(1)))
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void datesOfNoStatedTypeKeepTheirEra() throws SQLException {
        try (PreparedStatement echo = text.prepareStatement("SELECT ?::DATE, ?::TIMESTAMP, ?::DATE")) {
            ResultSet ides = text.createStatement().executeQuery("SELECT '0044-03-15 (BC) 12:00'::TIMESTAMP");
            ides.next();
            echo.setDate(1, ides.getDate(1));
            echo.setTimestamp(2, ides.getTimestamp(1));
            echo.setNull(3, Types.DATE);
            assertThat(Shop.texts(echo.executeQuery()).get(0))
                    .containsExactly("0044-03-15 BC", "0044-03-15 12:00:00 BC", null);
        }
    }

    private static Object read(ResultSet result, String type) throws SQLException {
        return switch (type) {
            case "date" -> result.getObject(1, LocalDate.class);
            case "time" -> result.getObject(1, LocalTime.class);
            case "timetz" -> result.getObject(1, OffsetTime.class);
            case "timestamp" -> result.getObject(1, LocalDateTime.class);
            case "timestamptz" -> result.getObject(1, OffsetDateTime.class);
            default -> type.startsWith("_") ? result.getArray(1).getArray() : result.getObject(1);
        };
    }

    @Test
    void floatsArePrintedAsPostgresPrintsThem(PostgresFixture postgres) throws SQLException {
        try (ConnectionPair pair = ConnectionPair.open(postgres)) {
            pair.assertSameRows(
                    "SELECT v::float8, v::real, ARRAY[v::float8] FROM unnest(ARRAY['8', '0', '-0', '0.1', '-123456.7', '1234567',"
                            + " '0.0001', '0.00001', '1e14', '1e15', '2e22', '9747747.934', '-Infinity', 'NaN']) v");
        }
    }
}
