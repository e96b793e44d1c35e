package dev.galena.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalFilesTest {
    @Test
    void deletesATreeButNotWhatItsLinksLeadTo(@TempDir Path folder) throws IOException {
        Path outside = Files.createDirectories(folder.resolve("outside"));
        Path kept = Files.writeString(outside.resolve("kept"), "x");
        Path inner = Files.createDirectories(folder.resolve("tree/inner"));
        Files.writeString(inner.resolve("file"), "x");
        Files.createSymbolicLink(inner.resolve("link"), outside);
        Files.createSymbolicLink(inner.resolve("broken"), folder.resolve("missing"));

        LocalFiles.deleteTree(folder.resolve("tree"));
        LocalFiles.deleteTree(Files.createSymbolicLink(folder.resolve("link"), outside));
        LocalFiles.deleteTree(folder.resolve("missing"));

        assertThat(LocalFiles.children(folder)).containsExactly(outside);
        assertThat(kept).exists();
    }
}
