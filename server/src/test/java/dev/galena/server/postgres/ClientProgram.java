package dev.galena.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** An external client program, such as psql. Environment variables tell it the port. */
record ClientProgram(Path executable) {
    /** Debian's clients, and any others in the folder that GALENA_TEST_CLIENTS names. */
    static Stream<Path> folders() {
        return Stream.concat(Stream.of("/usr/bin"), Stream.ofNullable(System.getenv("GALENA_TEST_CLIENTS")))
                .map(Path::of);
    }

    static ClientProgram in(Path folder, String name) {
        Path executable = folder.resolve(name);
        require(Files.isExecutable(executable), executable + " is not installed");
        return new ClientProgram(executable);
    }

    static void require(boolean installed, String otherwise) {
        assumeTrue(installed || System.getenv("CI") != null, otherwise);
        assertThat(installed).as(otherwise).isTrue();
    }

    /** What it prints, errors included. */
    String run(int port, Map<String, String> settings, String input, String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of(executable.toString()), Stream.of(arguments))
                                .toList())
                .redirectErrorStream(true);
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.startsWith("PG"));
        // In a file, since Java would write the environment in the machine's encoding.
        Path passwords = Files.createTempFile("galena", ".pgpass");
        try {
            Files.writeString(passwords, "*:*:*:admin:" + PostgresFixture.PASSWORD + "\n");
            environment.putAll(Map.of(
                    "PGHOST",
                    "127.0.0.1",
                    "PGPORT",
                    String.valueOf(port),
                    "PGUSER",
                    "admin",
                    "PGDATABASE",
                    "galena",
                    "PGPASSFILE",
                    passwords.toString(),
                    "LC_ALL",
                    "C.UTF-8"));
            environment.putAll(settings);
            Process process = builder.start();
            try (OutputStream typed = process.getOutputStream()) {
                typed.write(input.getBytes(UTF_8));
            }
            return new String(process.getInputStream().readAllBytes(), UTF_8);
        } finally {
            Files.delete(passwords);
        }
    }
}
