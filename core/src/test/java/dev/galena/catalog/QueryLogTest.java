package dev.galena.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueryLogTest {
    @TempDir
    Path folder;

    private static QueryLog.Entry entry(String shape) {
        return new QueryLog.Entry(
                shape,
                "cube",
                Optional.of("sales"),
                List.of("city"),
                true,
                false,
                List.of("dt", "city"),
                true,
                2,
                30,
                400,
                Optional.empty(),
                Optional.empty(),
                false,
                false,
                Optional.empty());
    }

    @Test
    void keepsTheLatestEntriesOfAllWriters() {
        try (Warehouse warehouse = new Warehouse(folder);
                Catalog first = new Catalog(warehouse)) {
            IntStream.range(0, QueryLog.MAX_ENTRIES + 5)
                    .forEach(i -> first.queryLog().add(entry("query_" + i), Instant.EPOCH));
            assertThat(first.queryLog().entries()).hasSize(QueryLog.MAX_ENTRIES).startsWith(entry("query_5"));
            try (Catalog second = new Catalog(warehouse)) {
                second.queryLog().add(entry("x".repeat(100_000)), Instant.EPOCH);
            }
            assertThat(first.queryLog().entries())
                    .hasSize(QueryLog.MAX_ENTRIES)
                    .startsWith(entry("query_6"))
                    .endsWith(entry("x".repeat(QueryLog.MAX_TEXT_LENGTH)));
            assertThat(first.contents().version()).isZero();
        }
    }

    @Test
    void aLogThatCannotBeWrittenLosesOnlyItsEntries() throws IOException {
        Path file = folder.resolve("absent/catalog.db");
        try (QueryLog log = new QueryLog(file)) {
            log.add(entry("lost"), Instant.EPOCH);
        }
        Files.createDirectory(file.getParent());
        try (QueryLog log = new QueryLog(file)) {
            assertThat(log.entries()).isEmpty();
        }
    }
}
