package dev.galena.source;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import dev.galena.sql.Digests;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The folder with the copies of one connection's tables: immutable Parquet files, and a manifest that is replaced in one
 * step. Anyone may read it. A writer holds its lock.
 */
public final class CopyFolder {
    private static final String MANIFEST = "manifest";
    private static final String RETIRED = "retired";
    private static final Pattern DATA_FILE = Pattern.compile("[0-9a-f]{32}\\.parquet");
    private static final ObjectMapper JSON = new ObjectMapper()
            .registerModule(new Jdk8Module())
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

    private final Path path;
    private String manifestText = "";
    private CopyManifest manifest = CopyManifest.EMPTY;

    /** For each file that the manifest no longer names, the first catalog version whose readers cannot need it. */
    private record Retired(Map<String, Long> versions) {}

    public CopyFolder(Path path) {
        this.path = path;
    }

    /** The folder of a connection, among those in a parent folder. */
    public static CopyFolder of(Path parent, String connection) {
        return new CopyFolder(parent.resolve(LocalFiles.folderName(connection)));
    }

    public Path path() {
        return path;
    }

    /** The manifest as it is now. It is the same object while it is unchanged, and absent if it is damaged. */
    public synchronized Optional<CopyManifest> manifest() {
        Optional<String> text = read(MANIFEST);
        if (text.isEmpty()) {
            return Optional.of(CopyManifest.EMPTY);
        }
        if (manifestText.isEmpty() || !manifestText.equals(text.get())) {
            Optional<CopyManifest> parsed = parse(text.get(), CopyManifest.class);
            if (parsed.isEmpty()) {
                return parsed;
            }
            manifest = parsed.get();
            manifestText = text.get();
        }
        return Optional.of(manifest);
    }

    /** A name for a new data file. */
    public Path newFile() {
        if (!Files.isDirectory(path)) {
            LocalFiles.createFolderDurably(path);
        }
        return path.resolve(UUID.randomUUID().toString().replace("-", "") + ".parquet");
    }

    /** Whether a partition's file is there, as it was written. It reads the whole file. */
    public boolean isIntact(CopyManifest.Partition partition) {
        Path file = path.resolve(partition.file());
        try {
            return Digests.checksum(Files.newInputStream(file)).equals(partition.crc());
        } catch (NoSuchFileException gone) {
            return false;
        } catch (IOException fault) {
            throw LocalFiles.failure("read", file, fault);
        }
    }

    /** Makes a manifest the current one. Its files must be on the disk already. */
    public void publish(CopyManifest next) {
        write(MANIFEST, next);
    }

    /** Gives another folder the same copies, as hard links. Damaged parts are left out. */
    public void linkInto(CopyFolder other) {
        CopyManifest current = manifest().orElse(CopyManifest.EMPTY);
        other.publish(current);
        for (String file : filesOf(current)) {
            try {
                Files.createLink(other.path.resolve(file), path.resolve(file));
            } catch (NoSuchFileException gone) {
                // A refresh of the other folder fetches those rows again.
            } catch (IOException fault) {
                throw LocalFiles.failure("link", path.resolve(file), fault);
            }
        }
    }

    /**
     * Deletes the data files that the manifest does not name, once no reader can need them. Every reader holds a lease
     * on the catalog version that it began with.
     *
     * @param catalogVersion gives the newest version
     * @param isLeasedBefore tells whether any reader holds a lease on a version before the given one
     */
    public void deleteRetiredFiles(LongSupplier catalogVersion, LongPredicate isLeasedBefore) {
        Optional<Set<String>> live = manifest().map(CopyFolder::filesOf);
        if (live.isEmpty()) {
            return;
        }
        Map<String, Long> recorded = read(RETIRED)
                .flatMap(text -> parse(text, Retired.class))
                .map(Retired::versions)
                .orElse(Map.of());
        long next = catalogVersion.getAsLong() + 1;
        Map<String, Long> waiting = new TreeMap<>();
        for (Path file : LocalFiles.children(path)) {
            String name = String.valueOf(file.getFileName());
            if (DATA_FILE.matcher(name).matches() && !live.get().contains(name)) {
                long version = recorded.getOrDefault(name, next);
                if (isLeasedBefore.test(version)) {
                    waiting.put(name, version);
                } else {
                    LocalFiles.deleteTree(file);
                }
            }
        }
        if (!waiting.equals(recorded)) {
            write(RETIRED, new Retired(waiting));
        }
    }

    /** The error for a copy that cannot be read. */
    public GalenaException damaged(String table, String file) {
        return new GalenaException(
                ErrorCode.SOURCE_UNREADABLE,
                "The copy of " + table + " is damaged: " + path.resolve(file)
                        + " is not as it was written. Run `galena sync` to fetch it again.");
    }

    public GalenaException damagedManifest(String table) {
        return damaged(table, MANIFEST);
    }

    private static Set<String> filesOf(CopyManifest manifest) {
        return manifest.tables().values().stream()
                .flatMap(table -> table.partitions().values().stream())
                .map(CopyManifest.Partition::file)
                .collect(Collectors.toSet());
    }

    private Optional<String> read(String name) {
        try {
            return Optional.of(new String(Files.readAllBytes(path.resolve(name)), StandardCharsets.UTF_8));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        } catch (IOException fault) {
            throw LocalFiles.failure("read", path.resolve(name), fault);
        }
    }

    /** The first line is a digest of the rest. */
    private static <T> Optional<T> parse(String text, Class<T> type) {
        String json = text.substring(text.indexOf('\n') + 1);
        try {
            return text.startsWith(Digests.name(json)) ? Optional.of(JSON.readValue(json, type)) : Optional.empty();
        } catch (JsonProcessingException damaged) {
            return Optional.empty();
        }
    }

    private void write(String name, Object value) {
        LocalFiles.createFolderDurably(path);
        Path partial = path.resolve(name + ".new");
        try {
            String json = JSON.writeValueAsString(value);
            Files.writeString(partial, Digests.name(json) + "\n" + json);
            LocalFiles.fsync(partial);
            // The data files' entries must be durable before a manifest names them.
            LocalFiles.fsync(path);
            Files.move(partial, path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException fault) {
            throw LocalFiles.failure("write", partial, fault);
        }
        LocalFiles.fsync(path);
    }
}
