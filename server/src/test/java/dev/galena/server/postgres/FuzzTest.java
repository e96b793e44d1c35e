package dev.galena.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.postgres.types.BoundParameter;
import dev.galena.server.postgres.types.ParameterDecoder;
import dev.galena.server.postgres.types.ScalarType;
import dev.galena.server.postgres.types.WireType;
import dev.galena.server.postgres.wire.PostgresException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Sends corrupted messages. Each connection must end, and without an internal error. {@code -Dgalena.fuzz.rounds=N}
 * runs more.
 */
@ExtendWith(PostgresFixture.Shared.class)
class FuzzTest {
    private static final int ROUNDS = Integer.getInteger("galena.fuzz.rounds", 100);
    private static final List<String> WORDS =
            List.of(("BEGIN COMMIT ROLLBACK TO SAVEPOINT RELEASE SET LOCAL SESSION RESET SHOW ALL TIME ZONE"
                            + " statement_timeout = 9999 0 - DECLARE CURSOR WITH HOLD FOR FETCH MOVE CLOSE FORWARD DEALLOCATE DISCARD EXPLAIN ANALYZE FORMAT"
                            + " ( ) , . ; ' \" '{a}' $1 $0 $$ /* -- a SELECT FROM pg_class pg_catalog. OPERATOR COLLATE ANY ::regclass format('%') ISOLATION LEVEL")
                    .split(" ", -1));

    private final Random random = new Random(6);

    @Test
    void beforeLogin(PostgresFixture postgres) throws IOException {
        byte[] first = "n,,n=,r=nonce".getBytes(UTF_8);
        List<byte[]> messages = List.of(
                RawClient.startupMessage(80877103),
                RawClient.startupMessage(RawClient.VERSION, "user", "nobody", "options", "-c a=b", ""),
                RawClient.message('p', "SCRAM-SHA-256", first.length, first),
                RawClient.message('p', (Object) ("c=biws,r=nonce,p=" + "A".repeat(43) + "=").getBytes(UTF_8)));
        for (int round = 0; round < ROUNDS * 3; round++) {
            List<byte[]> sent =
                    new ArrayList<>(round % 10 == 0 ? List.of(RawClient.startupMessage(80877102, -1, 2)) : messages);
            int victim = random.nextInt(sent.size());
            sent.set(victim, damage(sent.get(victim)));
            try (RawClient client = new RawClient(postgres.port())) {
                assertThat(client.finishWith(RawClient.bytes(sent.toArray())))
                        .doesNotContain("XX000", "server_version");
            }
        }
        assertHealthy(postgres);
    }

    @Test
    void afterLogin(PostgresFixture postgres) throws IOException {
        for (int round = 0; round < ROUNDS; round++) {
            ByteArrayOutputStream sent = new ByteArrayOutputStream();
            for (int exchange = 0; exchange < 4; exchange++) {
                for (byte[] message : exchange()) {
                    sent.writeBytes(random.nextInt(12) == 0 ? damage(message) : message);
                }
            }
            try (RawClient client = RawClient.loggedIn(postgres.port())) {
                assertThat(client.finishWith(sent.toByteArray()))
                        .as("round " + round)
                        .doesNotContain("XX000");
            }
        }
        assertHealthy(postgres);
    }

    /** Without a statement to run, so that very many values can be tried. */
    @Test
    void values() {
        for (int round = 0; round < ROUNDS * 200; round++) {
            WireType type = type();
            byte[] bytes = value(type);
            try {
                BoundParameter parameter = random.nextBoolean()
                        ? ParameterDecoder.fromBinary(type, bytes)
                        : ParameterDecoder.fromText(
                                type,
                                pick(
                                        5,
                                        "2024-01-31",
                                        " 24:00:00",
                                        "+99",
                                        " BC",
                                        "{",
                                        "}",
                                        ",",
                                        "\"",
                                        "\\",
                                        "1e999999999",
                                        "9".repeat(20),
                                        " years",
                                        "-",
                                        ".5",
                                        "NULL",
                                        "\\x"),
                                PostgresFixture.ZONE);
                assertThat(parameter.literal().length()).isLessThan(20_000);
            } catch (PostgresException error) {
                assertThat(error.state().code()).matches("22...|0A000");
            }
        }
    }

    private List<byte[]> exchange() {
        WireType type = type();
        byte[] value = value(type);
        String name = random.nextBoolean() ? "" : "a";
        return List.of(
                RawClient.message(
                        'Q',
                        IntStream.rangeClosed(0, random.nextInt(6))
                                .mapToObj(i -> WORDS.get(random.nextInt(WORDS.size())))
                                .collect(Collectors.joining(" "))),
                RawClient.message('P', name, "SELECT $1", (short) 1, type.oid()),
                RawClient.message(
                        'B', name, name, (short) 1, (short) 1, (short) 1, value.length, value, (short) 1, (short)
                                random.nextInt(2)),
                RawClient.message('D', random.nextBoolean() ? 'S' : 'P', name),
                RawClient.message('E', name, random.nextInt(2)),
                RawClient.message('C', 'S', name),
                RawClient.message('S'));
    }

    private String pick(int most, String... pieces) {
        return IntStream.range(0, random.nextInt(most))
                .mapToObj(i -> pieces[random.nextInt(pieces.length)])
                .collect(Collectors.joining());
    }

    private WireType type() {
        return new WireType(
                ScalarType.values()[random.nextInt(ScalarType.values().length)], random.nextInt(4) == 0, -1);
    }

    /** Mostly of a likely length, with many small bytes. */
    private byte[] value(WireType type) {
        byte[] bytes = new byte[type.scalar().length() > 0 ? type.scalar().length() : 2 * random.nextInt(8)];
        for (int index = 0; index < bytes.length; index++) {
            bytes[index] = (byte) (random.nextInt(3) == 0 ? random.nextInt() : random.nextInt(2));
        }
        byte[] whole = type.array() ? RawClient.bytes(1, 0, type.scalar().oid(), 1, 1, bytes.length, bytes) : bytes;
        return whole.length > 0 && random.nextInt(4) == 0 ? damage(whole) : whole;
    }

    private byte[] damage(byte[] message) {
        if (random.nextInt(6) == 0) {
            return Arrays.copyOf(message, random.nextInt(message.length + 8));
        }
        byte[] damaged = message.clone();
        for (int count = random.nextInt(3); count >= 0; count--) {
            damaged[random.nextInt(damaged.length)] = (byte) List.of(0, -1, 127, -128, random.nextInt())
                    .get(random.nextInt(5))
                    .intValue();
        }
        return damaged;
    }

    private static void assertHealthy(PostgresFixture postgres) throws IOException {
        assertThat(postgres.serverFixture().log()).isEmpty();
        try (RawClient client = RawClient.loggedIn(postgres.port())) {
            assertThat(client.query("SELECT count(*) FROM orders")).isEqualTo("T D:120 C:SELECT 1 Z:I");
        }
    }
}
