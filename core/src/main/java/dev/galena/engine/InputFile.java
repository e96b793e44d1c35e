package dev.galena.engine;

import java.io.Serializable;
import java.nio.file.Path;

/**
 * A file that a statement reads.
 *
 * @param path where the planning process reads it. For a remote file, that is its place in the cache.
 * @param version changes with the content, so that an outdated copy is never used
 */
public record InputFile(String path, String version) implements Serializable {
    /** A file whose content never changes. */
    public static InputFile immutable(Path path) {
        return new InputFile(path.toString(), "");
    }
}
