package dev.galena.lake.scan;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.engine.Cancellation;
import dev.galena.lake.log.Deletes;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.io.Writer;
import java.lang.ref.Cleaner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Writes deletion vectors to temporary files that DuckDB can join. A file is deleted once no listing that has used it is
 * reachable. Thread-safe.
 */
public final class VectorFiles {
    private static final Cleaner CLEANER = Cleaner.create();

    private final Path folder;
    private final Cache<String, VectorFile> written =
            Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

    /** A text file with one deleted position in each line. */
    record VectorFile(Path path) {}

    public VectorFiles(Path folder) {
        this.folder = folder;
    }

    VectorFile of(Deletes.Vector vector) {
        return written.get(vector.id(), id -> {
            Path path = folder.resolve(UUID.randomUUID() + ".positions");
            VectorFile file = new VectorFile(path);
            CLEANER.register(file, () -> LocalFiles.tryDeleteTree(path));
            write(vector, path);
            return file;
        });
    }

    private void write(Deletes.Vector vector, Path path) {
        Cancellation.current().check();
        try {
            Files.createDirectories(folder);
            try (Writer lines = Files.newBufferedWriter(path)) {
                vector.reader().accept(position -> {
                    try {
                        lines.append(Long.toString(position)).append('\n');
                    } catch (IOException fault) {
                        throw LocalFiles.failure("write", path, fault);
                    }
                });
            }
        } catch (IOException fault) {
            throw LocalFiles.failure("write", path, fault);
        }
    }
}
