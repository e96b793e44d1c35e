package dev.galena.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.lifecycle.UpdateReport;
import dev.galena.model.yaml.ModelReader;
import dev.galena.query.Route;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import dev.galena.testing.Background;
import dev.galena.testing.Project;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file that is still being written fails only the statements that need it. */
class UnfinishedFilesTest {
    private static final String TABLE = "tables: {t: {path: data}}\n";
    private static final String CUBE = TABLE + "cubes: {c: {from: t, time: dt, measures: {total: sum(x)}}}";
    private static final String YESTERDAY = "SELECT count(*), sum(x) FROM t WHERE dt = '2024-01-01'";
    private static final String TODAY = "SELECT count(*) FROM t WHERE dt = '2024-01-02'";
    private static final String ROWS = "SELECT DATE '2024-01-01' AS dt, range AS x FROM range(100)";
    private static final String LINE = "{\"dt\": \"2024-01-02\", \"x\": 1}\n";

    @TempDir
    Path folder;

    private Project project;

    @BeforeEach
    void open() {
        project = new Project(folder).model(CUBE).view("t", ROWS);
    }

    @AfterEach
    void close() {
        project.close();
    }

    private void append(String file, String text) {
        try {
            Files.writeString(project.path(file), text, StandardOpenOption.APPEND);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    /** Runs checks while another thread appends a text again and again, and counts how often it has begun to. */
    private void whileAppending(String file, String text, AtomicLong begun, Runnable checks) {
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> writer = Background.run(() -> {
            while (!done.get()) {
                begun.incrementAndGet();
                append(file, text);
                LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
            }
        });
        try {
            checks.run();
        } finally {
            done.set(true);
            writer.join();
        }
    }

    private void assertNeeds(String sql, String file) {
        assertThatThrownBy(() -> project.query(sql))
                .as(sql)
                .hasMessageContaining(file)
                .hasMessageNotContaining("Invalid Input")
                .isInstanceOfSatisfying(
                        GalenaException.class,
                        fault -> assertThat(fault.code()).isIn(ErrorCode.SOURCE_UNREADABLE, ErrorCode.SOURCE_CHANGING));
    }

    @ParameterizedTest
    @CsvSource({"data/1.jsonl, data/2.jsonl", "data/dt=2024-01-01/a.jsonl, data/dt=2024-01-02/a.jsonl"})
    void readsAGrowingFileAsItWasListed(String yesterday, String today) {
        project.text(yesterday, "")
                .oracle()
                .execute("COPY (" + ROWS + ") TO '" + project.path(yesterday) + "' (FORMAT json)");
        project.text(today, LINE);
        AtomicLong lines = new AtomicLong(1);
        whileAppending(today, LINE, lines, () -> {
            project.assertQuery(Route.SOURCE, YESTERDAY);
            project.sync();
            project.model(CUBE).assertQuery(Route.CUBE, YESTERDAY);
            long before = lines.get() - 1;
            assertThat((Long) project.query(TODAY).rows().get(0).get(0)).isBetween(before, lines.get());
        });
        project.sync();
        assertThat(project.query(TODAY).rows()).isEqualTo(List.of(List.of(lines.get())));
    }

    @Test
    void needsAFileWithHalfALineOnlyForThePeriodsOfItsOtherLines() {
        project.write("data/1.parquet", ROWS).text("data/2.jsonl", LINE + LINE.substring(0, 12));
        project.assertQuery(Route.SOURCE, YESTERDAY);
        assertNeeds(TODAY, "data/2.jsonl");
        assertNeeds("SELECT count(*) FROM t", "data/2.jsonl");

        // Each write ends within a line, as those of a writer with a buffer do.
        whileAppending("data/2.jsonl", LINE.substring(12) + LINE.substring(0, 12), new AtomicLong(), () -> {
            project.model(CUBE).assertQuery(Route.SOURCE, YESTERDAY);
            assertNeeds(TODAY, "data/2.jsonl");
        });
    }

    @Test
    void keepsTheCopyOfAGrowingFileForAsLongAsASnapshotUsesIt() throws IOException {
        project.text("data/log.jsonl", LINE + LINE.substring(0, 12));
        try (Workspace workspace = new Workspace(ModelReader.read(folder), Clock.systemUTC())) {
            Path copies = workspace.warehouse().spill().resolve("lines");
            try (Snapshot slow = workspace.snapshot(Duration.ZERO)) {
                List<SourceFile> files = slow.source().table("t").files();
                for (int line = 0; line < 5; line++) {
                    append("data/log.jsonl", LINE.substring(12) + LINE.substring(0, 12));
                    workspace.unleasedSnapshot(Duration.ZERO).source().table("t");
                }
                assertThat(slow.source().table("t").haveChanged(files)).isFalse();
                assertThat(Files.readString(files.get(0).local())).isEqualTo(LINE);
                assertThat(LocalFiles.children(copies)).hasSize(2);
            }
            assertThat(LocalFiles.children(copies)).hasSize(1);
        }
        assertThat(project.path("warehouse/spill")).isEmptyDirectory();
    }

    @Test
    void doesNotHashALargeParquetFileThatLacksItsFooter() throws IOException {
        String today = "data/dt=2024-01-02/a.parquet";
        project.write("data/dt=2024-01-01/a.parquet", ROWS).sync();
        project.text(today, "PAR1");
        // A terabyte without blocks, as a download reserves it.
        try (RandomAccessFile file = new RandomAccessFile(project.path(today).toFile(), "rw")) {
            file.setLength(1L << 40);
        }
        project.assertQuery(Route.CUBE, YESTERDAY);
        assertNeeds(TODAY, today);
    }

    @Test
    void followsALogThroughItsRotation() throws IOException {
        project.write("data/1.parquet", ROWS).text("data/log.jsonl", LINE.replace("1}", "0}"));
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        project.sync();
        Files.move(project.path("data/log.jsonl"), project.path("data/2.jsonl"));
        project.text("data/log.jsonl", LINE);
        whileAppending("data/log.jsonl", LINE, new AtomicLong(), () -> project.assertQuery(Route.CUBE, YESTERDAY));
    }

    @Test
    void needsAFileThatWasCutShortForEveryPeriod() {
        project.write("data/1.parquet", ROWS).text("data/2.jsonl", LINE + LINE.replace("01-02", "01-01"));
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        project.sync();
        project.text("data/2.jsonl", LINE + LINE.substring(0, 12));
        assertNeeds(YESTERDAY, "data/2.jsonl");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.parquet", "a.csv.gz"})
    void needsAHalfWrittenFileOnlyForItsPartition(String name) throws IOException {
        String today = "data/dt=2024-01-02/" + name;
        project.write("data/dt=2024-01-01/a.parquet", ROWS).write(today, "SELECT range AS x FROM range(5000)");
        byte[] whole = Files.readAllBytes(project.path(today));
        Files.write(project.path(today), Arrays.copyOf(whole, whole.length / 2));

        project.model(TABLE).assertQuery(Route.SOURCE, YESTERDAY);
        for (String sql : List.of(TODAY, "SELECT count(*) FROM t WHERE x < 0", "SELECT max(dt) FROM t")) {
            assertNeeds(sql, today);
        }
        UpdateReport report = project.model(CUBE).galena().sync();
        assertThat(report.failures()).singleElement().asString().contains(today);
        project.assertQuery(Route.CUBE, YESTERDAY);
        assertNeeds("SELECT sum(x) FROM t", today);
        assertThat(project.galena().check().failures())
                .singleElement()
                .asString()
                .contains(today);

        Files.write(project.path(today), whole);
        assertThat(project.sync()).containsExactly("[2024-01-02, 2024-01-03) new");
        assertThat(project.query(TODAY).rows()).hasToString("[[5000]]");
    }

    @Test
    void keepsTheTypesThatAFileGaveWhileItIsWrittenOver() {
        project.write("data/dt=2024-01-01/a.parquet", "SELECT 1 AS x")
                .write("data/dt=2024-01-02/a.parquet", "SELECT 1.5::DOUBLE AS x")
                .view("t", "SELECT DATE '2024-01-01' AS dt, 1::DOUBLE AS x")
                .sync();
        project.text("data/dt=2024-01-02/a.parquet", "PAR1");
        whileAppending("data/dt=2024-01-02/a.parquet", "page", new AtomicLong(), () -> {
            project.assertQuery(Route.CUBE, YESTERDAY);
            assertNeeds(TODAY, "data/dt=2024-01-02/a.parquet");
        });
    }

    @Test
    void needsAHalfWrittenFileForEveryPeriodWhereItsFoldersDoNotTellTheTime() {
        project.write("data/shop=1/a.parquet", ROWS).sync();
        project.text("data/shop=2/a.parquet", "PAR1");
        assertNeeds(YESTERDAY, "data/shop=2/a.parquet");
        project.assertQueryAs(Route.SOURCE, YESTERDAY + " AND shop = 1", YESTERDAY);
    }
}
