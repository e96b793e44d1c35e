package dev.galena.catalog;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/**
 * Tells whether a path still leads to the file that this process opened.
 *
 * @param includesModifiedTime whether the time of modification counts too, for a file that Galena never writes
 */
record FileIdentity(Path path, boolean includesModifiedTime, String key) {
    static FileIdentity of(Path path, boolean includesModifiedTime) {
        try {
            BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
            return new FileIdentity(
                    path,
                    includesModifiedTime,
                    file.fileKey() + (includesModifiedTime ? " " + file.lastModifiedTime() : ""));
        } catch (IOException absent) {
            return new FileIdentity(path, includesModifiedTime, "");
        }
    }

    boolean isUnchanged() {
        return equals(of(path, includesModifiedTime));
    }
}
