package dev.galena.storage;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * What the file system says of a path, after following links.
 *
 * @param link whether the path's last name is a link
 * @param changed the ctime, which no tool can set back; the mtime where the system has none
 * @param identity the device and inode
 */
public record FileAttributes(
        boolean folder,
        boolean regular,
        boolean link,
        long bytes,
        Instant changed,
        String version,
        Optional<Object> identity) {
    private static final String BASIC = "size,lastModifiedTime,isDirectory,isRegularFile,isSymbolicLink,fileKey";
    private static final String ATTRIBUTES =
            FileSystems.getDefault().supportedFileAttributeViews().contains("unix") ? "unix:ctime,ino," + BASIC : BASIC;

    /** Kernels stamp files from a clock that ticks at least 100 times a second. */
    private static final Duration FINE_TICK = Duration.ofMillis(25);

    private static final Duration COARSE_TICK = Duration.ofSeconds(2);

    public static FileAttributes of(Path path) throws IOException {
        Map<String, Object> values = Files.readAttributes(path, ATTRIBUTES, LinkOption.NOFOLLOW_LINKS);
        boolean link = Objects.equals(values.get("isSymbolicLink"), true);
        if (link) {
            values = Files.readAttributes(path, ATTRIBUTES);
        }
        long bytes = (Long) Objects.requireNonNull(values.get("size"));
        FileTime modified = (FileTime) Objects.requireNonNull(values.get("lastModifiedTime"));
        FileTime changed = (FileTime) values.getOrDefault("ctime", modified);
        return new FileAttributes(
                Objects.equals(values.get("isDirectory"), true),
                Objects.equals(values.get("isRegularFile"), true),
                link,
                bytes,
                changed.toInstant(),
                bytes + "-" + modified.to(TimeUnit.NANOSECONDS) + "-" + changed.to(TimeUnit.NANOSECONDS) + "-"
                        + values.getOrDefault("ino", 0),
                Optional.ofNullable(values.get("fileKey")));
    }

    /** The size of a file at one of these versions. */
    public static long bytesOf(String version) {
        return Long.parseLong(version.substring(0, version.indexOf('-')));
    }

    public boolean hasInodeOf(String other) {
        return other.endsWith(version.substring(version.lastIndexOf('-')));
    }

    /** Whether any write after that moment is sure to change the version. One in the same tick might not. */
    public boolean isSettledAt(Instant moment) {
        return changed.plus(changed.equals(changed.truncatedTo(ChronoUnit.SECONDS)) ? COARSE_TICK : FINE_TICK)
                .isBefore(moment);
    }
}
