package dev.galena.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.storage.FileEntry;
import dev.galena.storage.FileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every {@link FileSystem} must do. By default the tests write their files to a folder on this machine. */
public abstract class FileSystemContract {
    @TempDir
    protected Path folder;

    protected abstract FileSystem fileSystem();

    /** How the file system names a path below {@link #folder}. */
    protected abstract String location(String relative);

    protected void write(String relative, String text) throws IOException {
        Files.createDirectories(folder.resolve(relative).getParent());
        Files.writeString(folder.resolve(relative), text);
    }

    protected void createFolder(String relative) throws IOException {
        Files.createDirectories(folder.resolve(relative));
    }

    private FileEntry list(String relative) throws IOException {
        return fileSystem().list(location(relative), List.of()).orElseThrow().root();
    }

    @Test
    void listsAFolderByNameWithItsHiddenEntries() throws IOException {
        for (String file : List.of("t/z.csv", "t/k=1/it's 50%.csv", "t/_SUCCESS", "t/_temporary/a.csv")) {
            write(file, "abc");
        }
        FileEntry root = list("t");
        assertThat(root.attributes().folder()).isTrue();
        assertThat(root.children())
                .extracting(FileEntry::name)
                .containsExactly("_SUCCESS", "_temporary", "k=1", "z.csv");
        assertThat(root.children()).extracting(FileEntry::isFolder).containsExactly(false, true, true, false);
        assertThat(root.hasChild("_SUCCESS")).isTrue();
        assertThat(root.hasChild("DONE")).isFalse();
        assertThat(root.namesIn("k=1")).containsExactly("it's 50%.csv");
        assertThat(root.namesIn("z.csv")).isEmpty();

        FileEntry file = root.children().get(2).children().get(0);
        assertThat(file.location()).isEqualTo(location("t/k=1/it's 50%.csv"));
        assertThat(file.isFile()).isTrue();
        assertThat(file.attributes().bytes()).isEqualTo(3);
    }

    @Test
    void listsOneFileWhoseVersionFollowsItsContent() throws IOException {
        write("t/a.csv", "1");
        write("t/_SUCCESS", "");
        FileEntry file = list("t/a.csv");
        assertThat(file.attributes().regular()).isTrue();
        assertThat(file.hasSibling("_SUCCESS")).isTrue();
        assertThat(file.hasSibling("DONE")).isFalse();
        String version = file.attributes().version();
        assertThat(list("t/a.csv").attributes().version()).isEqualTo(version);
        write("t/a.csv", "12");
        assertThat(list("t/a.csv").attributes().version()).isNotEqualTo(version);
    }

    @Test
    void tellsAnEmptyFolderFromAMissingOne() throws IOException {
        createFolder("empty");
        assertThat(list("empty").children()).isEmpty();
        assertThat(fileSystem().list(location("missing"), List.of())).isEmpty();
        assertThat(fileSystem().names(location("missing"))).isEmpty();
    }

    @Test
    void looksUpNamesOutsideAListing() throws IOException {
        write("t/a.csv", "1");
        write("_delta_log/0.json", "{}");
        assertThat(fileSystem().names(location(""))).containsExactlyInAnyOrder("t", "_delta_log");
        List<String> probes = List.of(location("_delta_log"), location("metadata"), location("t/a.csv"));
        assertThat(fileSystem().existing(probes)).containsExactly(probes.get(0), probes.get(2));
        assertThat(fileSystem().list(location("t"), probes).orElseThrow().existing())
                .containsExactly(probes.get(0), probes.get(2));
    }
}
