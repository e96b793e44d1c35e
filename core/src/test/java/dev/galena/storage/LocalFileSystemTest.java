package dev.galena.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.testing.FileSystemContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class LocalFileSystemTest extends FileSystemContract {
    @Override
    protected FileSystem fileSystem() {
        return new LocalFileSystem();
    }

    @Override
    protected String location(String relative) {
        return folder.resolve(relative).toString();
    }

    @Test
    void resolvesLinksAndNamesThoseOnTheWay() throws IOException {
        write("disk/a.csv", "1");
        Files.createSymbolicLink(folder.resolve("link"), folder.resolve("disk"));
        Path real = folder.toRealPath();
        assertThat(fileSystem().resolveLinks(real + "/link/a.csv"))
                .containsExactly(real + "/disk/a.csv", real + "/link");
    }
}
