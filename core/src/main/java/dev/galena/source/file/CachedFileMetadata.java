package dev.galena.source.file;

import java.util.Optional;

/**
 * A file's {@link FileMetadata} as it is stored. Many files share a layout, so each layout is stored once, separately.
 *
 * @param layout the key of the layout
 * @param zone the model's time zone at the time, if the layout may depend on it
 */
public record CachedFileMetadata(String layout, long rows, Optional<String> zone) {
    public CachedFileMetadata(String layout, long rows) {
        this(layout, rows, Optional.empty());
    }
}
