package dev.galena.engine;

import java.nio.file.Path;
import java.util.Collection;

/** Makes the files that statements declare readable on this machine, by fetching the remote ones. */
@FunctionalInterface
public interface FileResolver {
    /** For files that are all on this machine. */
    FileResolver LOCAL = cancellation -> paths -> {};

    /** Starts to serve one session. */
    PinnedFiles open(Cancellation cancellation);

    /** The files that one session reads. They cannot be evicted until this is closed. */
    interface PinnedFiles extends AutoCloseable {
        /** Fetches those of the files that are not here yet, and pins them all. */
        void pin(Collection<Path> paths);

        /** Where a pinned file can be read. Only an executor has files at other paths than the declared ones. */
        default Path locate(Path path) {
            return path;
        }

        @Override
        default void close() {}
    }
}
