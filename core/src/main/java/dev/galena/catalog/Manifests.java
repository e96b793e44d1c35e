package dev.galena.catalog;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Reads and writes manifests. A manifest is a copy of a cube's state outside the catalog, as its last update left it.
 * Its file is named after its commit, so a listing shows whether the catalog has lost a commit, and its content can
 * restore that commit.
 */
final class Manifests {
    private static final Pattern NAME =
            Pattern.compile("([a-z0-9_]*-[0-9a-f]{8})\\.(\\d{1,18})\\.([0-9a-f]{32})\\.json\\.gz");

    private final Path folder;

    /**
     * One commit of a cube. The random id distinguishes commits that got the same version, as after a restore from a
     * backup.
     */
    record Commit(String cubeFolder, long version, String id) {}

    /**
     * What a manifest holds.
     *
     * @param schemas the tables' last known columns, which cannot be inferred again once all their files are gone
     */
    record Manifest(CubeState state, List<MetadataRow> schemas) {}

    /** A row of the catalog's {@code memory} table, which caches metadata. */
    record MetadataRow(String scope, String key, String value) {}

    Manifests(Path folder) {
        this.folder = folder;
    }

    /** The commits that have a manifest, oldest first. */
    List<Commit> list() {
        return LocalFiles.children(folder).stream()
                .map(file -> NAME.matcher(String.valueOf(file.getFileName())))
                .filter(Matcher::matches)
                .map(name -> new Commit(name.group(1), Long.parseLong(name.group(2)), name.group(3)))
                .sorted(Comparator.comparingLong(Commit::version))
                .toList();
    }

    List<Commit> of(String cube) {
        String name = LocalFiles.folderName(cube);
        return list().stream()
                .filter(commit -> commit.cubeFolder().equals(name))
                .toList();
    }

    Path path(Commit commit) {
        return folder.resolve(commit.cubeFolder() + "." + commit.version() + "." + commit.id() + ".json.gz");
    }

    /** Only the cube's one writer may call this. The file is durable when it returns. */
    void write(Commit commit, Manifest manifest) {
        LocalFiles.createFolderDurably(folder);
        Path partial = folder.resolve(commit.cubeFolder() + ".partial");
        try {
            try (OutputStream file = Files.newOutputStream(partial);
                    OutputStream zipped = new GZIPOutputStream(file)) {
                zipped.write(CatalogJson.write(manifest).getBytes(StandardCharsets.UTF_8));
            }
            LocalFiles.fsync(partial);
            Files.move(partial, path(commit), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException fault) {
            throw LocalFiles.failure("write", partial, fault);
        }
        LocalFiles.fsync(folder);
    }

    Manifest read(Commit commit) {
        try (InputStream file = Files.newInputStream(path(commit));
                InputStream zipped = new GZIPInputStream(file)) {
            return CatalogJson.read(new String(zipped.readAllBytes(), StandardCharsets.UTF_8), Manifest.class);
        } catch (IOException fault) {
            throw new GalenaException(
                    ErrorCode.STORAGE,
                    "Cannot read the manifest " + path(commit) + " (" + fault.getMessage()
                            + "). Restore it from a backup. Deleting it gives up what the catalog lacks of its cube.",
                    fault);
        }
    }

    void delete(List<Commit> commits) {
        commits.forEach(commit -> LocalFiles.deleteTree(path(commit)));
        if (!commits.isEmpty()) {
            LocalFiles.fsync(folder);
        }
    }

    /** Renames a manifest so that {@link #list} ignores it. */
    void setAside(Commit commit) {
        Path file = path(commit);
        try {
            Files.move(file, Path.of(file + ".kept"), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException fault) {
            throw LocalFiles.failure("rename", file, fault);
        }
        LocalFiles.fsync(folder);
    }
}
