package dev.galena.source.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.init.InitRequest;
import dev.galena.init.ModelInitializer;
import dev.galena.source.SourceFixture;
import dev.galena.source.path.TableFormat;
import dev.galena.source.path.TableFormatDetector;
import dev.galena.sql.ErrorCode;
import dev.galena.storage.LocalFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableFormatsTest extends SourceFixture {
    private void files(String... names) {
        Stream.of(names).forEach(name -> write(name, "id\n1\n"));
    }

    @ParameterizedTest
    @CsvSource({
        "Delta Lake, _delta_log/00000000000000000000.json, k=1",
        "Iceberg, metadata/v1.metadata.json, data",
        "Iceberg, metadata/00001-0b7c2f3e-61a4-4c5d-9e21-7d1f0a9b3c44.gz.metadata.json, data/k=1",
        "Hudi, .hoodie/hoodie.properties, 2024/01",
        "Paimon, schema/schema-0, k=1/bucket-0",
        "Hive ACID, base_0000003_v0000012/000000_0, base_0000003_v0000012",
        "Hive ACID, delta_0000004_0000004_0000/a.csv, delta_0000004_0000004_0000",
        "Hive ACID, delete_delta_12345678_12345678/bucket_00000, delete_delta_12345678_12345678",
        "streaming sink, _spark_metadata/0, k=1"
    })
    void refusesEveryWayIntoATableFormat(String format, String marker, String below) throws IOException {
        String inside = "lake/t/" + below;
        files("lake/t/" + marker, inside + "/a.csv", "lake/plain.csv");
        Files.createDirectories(project.resolve("links/folder"));
        Files.createSymbolicLink(project.resolve("links/folder/k=1"), project.resolve(inside));
        Files.createSymbolicLink(project.resolve("links/a.csv"), project.resolve(inside + "/a.csv"));
        // The lake module reads a Delta or Iceberg table by its own folder, and init finds those below a folder.
        boolean hasReader = format.matches("Delta Lake|Iceberg");
        List<String> paths = new ArrayList<>(List.of(inside, inside + "/a.csv", "links/folder", "links/a.csv"));
        paths.addAll(hasReader ? List.of() : List.of("lake/t", "lake"));
        for (String path : Stream.concat(
                        paths.stream(),
                        Stream.of("lake", "lake/t/**/*.csv", inside + "/*.csv", "lake/**/a.csv", "links/*.csv"))
                .toList()) {
            model("t: {path: '" + path + "'}");
            assertRefused(ErrorCode.SOURCE_UNREADABLE, format, "lake/t", hasReader ? "that folder itself" : "Export it")
                    .hasMessageNotContaining("glob");
        }
        for (String path : paths) {
            InitRequest request = new InitRequest(
                    project.resolve("new"),
                    List.of(project.resolve(path)),
                    List.of(),
                    Map.of(),
                    Optional.empty(),
                    Optional.empty(),
                    Optional.empty(),
                    true);
            assertThatThrownBy(() -> ModelInitializer.run(request, step -> {}))
                    .as(path)
                    .hasMessageContaining(format);
        }
        model("t: {path: 'lake/**/plain.csv'}");
        assertThat(rows()).containsExactly("1");
    }

    @Test
    void namesTheLibraryThatALakeTableNeeds() {
        files("data/_delta_log/00000000000000000000.json");
        model("t: {path: data}");
        assertRefused(ErrorCode.INVALID_MODEL, "dev.galena:galena-lake");
    }

    @Test
    void refusesAFileFromBeforeATableBecameTransactional() {
        files("data/000000_0", "data/delete_delta_0000001_0000001_0000/bucket_00000");
        model("t: {path: data/000000_0, format: csv}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "Hive ACID");
        files("acid/k=1/old.csv", "acid/k=1/base_0000001/bucket_00000");
        model("t: {path: acid/k=1/old.csv}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "Hive ACID");
    }

    @Test
    void refusesAPathThatLeavesATableFormatByALink() throws IOException {
        files("ice/metadata/v1.metadata.json", "disk/k=1/a.csv");
        Files.createSymbolicLink(project.resolve("ice/data"), project.resolve("disk"));
        Files.createSymbolicLink(project.resolve("alias"), project.resolve("ice"));
        for (String path : List.of("ice/data", "ice/data/k=1/a.csv", "ice/data/*/*.csv", "alias/data")) {
            model("t: {path: '" + path + "'}");
            assertRefused(ErrorCode.SOURCE_UNREADABLE, "Iceberg");
        }
        assertThatThrownBy(() -> new TableFormatDetector(new LocalFileSystem())
                        .requirePlain("init", project.resolve("ice/data").toString()))
                .hasMessageContaining("Iceberg");
        model("t: {path: disk}");
        assertThat(rows()).containsExactly("1|1");
    }

    @Test
    void noticesThatAFolderHasBecomeATableFormat() {
        files("data/k=1/a.csv");
        model("t: {path: data/k=1}");
        assertThat(rows()).hasSize(1);
        files("data/_delta_log/00000000000000000000.json");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "Delta Lake");
    }

    @Test
    void knowsTheFormatsByTheirNamesInAMetastore() {
        assertThat(TableFormat.mentionedIn("hive ICEBERG")).contains(TableFormat.ICEBERG);
        assertThat(TableFormat.mentionedIn("hive com.uber.hoodie.hadoop.HoodieInputFormat"))
                .contains(TableFormat.HUDI);
        assertThat(TableFormat.mentionedIn("hive org.apache.hadoop.mapred.TextInputFormat"))
                .isEmpty();
    }

    @Test
    void readsFoldersThatOnlySoundLikeOne() {
        List<String> folders = List.of(
                "base_x",
                "base_1",
                "base_20240101",
                "delta_20240101_20240102",
                "k=base_0000001",
                "metadata",
                "schema",
                "snapshot");
        folders.forEach(name -> files("data/" + name + "/a.csv"));
        write("data/metadata/orders.metadata.json", "{\"id\": 1}");
        model("t: {path: data}");
        assertThat(rows()).hasSize(folders.size() + 1);
        model("t: {path: data/metadata/orders.metadata.json}");
        assertThat(rows()).hasSize(1);
        model("t: {path: data/base_20240101}");
        assertThat(rows()).hasSize(1);
    }
}
