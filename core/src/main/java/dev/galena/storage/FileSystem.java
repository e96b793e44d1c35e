package dev.galena.storage;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Lists files, on this machine or elsewhere. A location is a path for {@link LocalFileSystem}, and a URI for a
 * {@link RemoteFileSystem}. Thread-safe.
 */
public interface FileSystem {
    /**
     * The result of {@link #list}.
     *
     * @param existing the probed locations that exist
     */
    record Listing(FileEntry root, List<String> existing) {}

    /**
     * Lists a file, or a folder with all that is below it. Absent if the location does not exist.
     *
     * @param probes other locations to check as {@link #existing} does, which saves a remote file system a round trip
     */
    Optional<Listing> list(String location, List<String> probes) throws IOException;

    /** The names in a folder, hidden ones too; none if it does not exist. */
    List<String> names(String folder);

    /** Those of these locations that exist. One that the user may not see counts as missing. */
    List<String> existing(List<String> locations);

    /**
     * The location with its symbolic links resolved, followed by the location of each link on the way to it. Names are
     * separated by slashes on every system.
     */
    List<String> resolveLinks(String location);
}
