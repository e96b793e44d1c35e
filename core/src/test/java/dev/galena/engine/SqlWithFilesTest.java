package dev.galena.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.galena.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlWithFilesTest {
    private static final List<Path> PINNED = new ArrayList<>();

    private static Engine engine;
    private static Path here;
    private static Path elsewhere;

    /** Like an executor, it has one file at another path than the declared one. */
    private static final class RecordingFiles implements FileResolver.PinnedFiles {
        @Override
        public void pin(Collection<Path> paths) {
            PINNED.addAll(paths);
        }

        @Override
        public Path locate(Path path) {
            return path.equals(elsewhere) ? path.resolveSibling("copy [1]") : path;
        }

        @Override
        public void close() {
            PINNED.clear();
        }
    }

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        here = Files.writeString(folder.resolve("it's here"), "local");
        elsewhere = folder.resolve("elsewhere");
        Files.writeString(folder.resolve("copy [1]"), "copied");
        engine = new Engine(ZoneId.of("UTC"), 1 << 28, folder.resolve("spill"), cancellation -> new RecordingFiles());
    }

    @AfterAll
    static void stop() {
        engine.close();
    }

    private static SqlWithFiles read(Path file) {
        return SqlWithFiles.fileList(List.of(InputFile.immutable(file)))
                .map(list -> "SELECT content FROM read_text(" + list + ")");
    }

    @Test
    void pinsTheFilesOfAllPartsAndReadsThemWhereTheResolverHasThem() {
        try (Session session = engine.session()) {
            String sql = session.declare(SqlWithFiles.unionAll(List.of(read(here), read(elsewhere))));
            assertThat(PINNED).containsExactlyInAnyOrder(here, elsewhere);
            assertThat(session.list(sql, row -> row.getString(1))).containsExactlyInAnyOrder("local", "copied");
        }
    }

    @Test
    void refusesAnUndeclaredFileEvenIfItIsPresent() {
        try (Session session = engine.session()) {
            session.declare(read(elsewhere));
            String sql = read(here).text();
            assertThatIllegalStateException().isThrownBy(() -> session.texts(sql));
            assertThatIllegalStateException().isThrownBy(() -> session.materialize("rows", sql));
            assertThatIllegalStateException().isThrownBy(() -> session.open(sql));
            assertThatIllegalStateException().isThrownBy(() -> session.texts(session.declare(SqlWithFiles.of(sql))));
        }
    }

    @Test
    void aDeclarationEndsWithItsSession() {
        String sql;
        try (Session session = engine.session()) {
            sql = session.declare(read(here));
        }
        try (Session session = engine.session()) {
            assertThatIllegalStateException().isThrownBy(() -> session.texts(sql));
        }
    }

    @Test
    void pinsTheFilesOfAViewThatTheConnectionHasAlready() {
        for (int use = 0; use < 2; use++) {
            try (Session session = engine.session()) {
                session.defineViews(Map.of("v", read(here)));
                assertThat(PINNED).containsExactly(here);
                assertThat(session.texts("FROM v")).containsExactly(List.of("local"));
            }
        }
    }

    @Test
    void literalsThatLookLikePathsOrPlaceholdersStayText() {
        List<String> values =
                List.of(elsewhere.toString(), here.toString(), read(elsewhere).text());
        try (Session session = engine.session()) {
            String sql = session.declare(
                    read(elsewhere).map(rows -> "SELECT " + Sql.list(values, Sql::text) + " FROM (" + rows + ")"));
            assertThat(session.texts(sql)).containsExactly(values);
            assertThat(PINNED).containsExactly(elsewhere);
        }
    }
}
