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
 * The attributes of a file or folder, with symbolic links followed. A remote one has no change time and no identity.
 *
 * @param link whether the entry itself is a symbolic link
 * @param changed the ctime, which no tool can set back; the mtime where the system has none
 * @param version changes when a file is written. On this machine it consists of the size, mtime, ctime and inode.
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

    /** Kernels take file times from a clock that ticks at least 100 times a second. */
    private static final Duration FINE_TICK = Duration.ofMillis(25);

    /** For file systems whose times are whole seconds. */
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

    /** The size that a local file had at a version. */
    public static long bytesOf(String version) {
        return Long.parseLong(version.substring(0, version.indexOf('-')));
    }

    /** Whether another version of a local file has the same inode. */
    public boolean hasInodeOf(String other) {
        return other.endsWith(version.substring(version.lastIndexOf('-')));
    }

    /**
     * Whether every write after that moment must change the version. A write in the same clock tick as the last one
     * might not.
     */
    public boolean isSettledAt(Instant moment) {
        return changed.plus(changed.equals(changed.truncatedTo(ChronoUnit.SECONDS)) ? COARSE_TICK : FINE_TICK)
                .isBefore(moment);
    }
}
