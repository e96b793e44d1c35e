package dev.galena.snapshot;

import dev.galena.catalog.Warehouse;
import dev.galena.engine.Session;
import dev.galena.measure.StoredColumn;
import dev.galena.measure.StoredParquet;
import dev.galena.model.Cube;
import dev.galena.model.Join;
import dev.galena.sql.Digests;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;

/**
 * Finds the keys of a joined table that changed between two versions, from a cached file with a digest of each key.
 * Adding one customer then does not cause a check of every stored key. Without the old version's file, all keys are
 * checked.
 */
final class DimensionKeyCache {
    /** The temporary table of the keys that differ. */
    static final String CHANGED_KEYS = "galena_changed_keys";

    private static final String KEY_DIGESTS = "galena_image";

    /** Raise this when the same version of a table could give other digests, as when its files are read differently. */
    private static final String FORMAT = "2";

    private final Session session;
    private final JoinKeyDigests digests;
    private final Path folder;
    private Optional<Path> unsaved = Optional.empty();

    /** How a table differs from an earlier version. */
    enum Difference {
        NONE,
        /** Keys were added, and no others changed. */
        ADDED_KEYS,
        /** Some keys were removed, or have other rows. */
        CHANGED_KEYS,
        /** The earlier version is not in the cache. */
        UNKNOWN
    }

    DimensionKeyCache(
            Workspace workspace,
            Session session,
            JoinKeyDigests digests,
            Cube cube,
            Join join,
            List<String> attributes) {
        this.session = session;
        this.digests = digests;
        folder = workspace
                .warehouse()
                .cache()
                .resolve("images")
                .resolve(Digests.name(Sql.fold(cube.name()), join.id(), attributes.toString()));
    }

    /**
     * Compares the table with an earlier version. Unless the result is {@code UNKNOWN}, it fills the table
     * {@link #CHANGED_KEYS}.
     */
    Difference compare(String oldVersion, String newVersion, String joinedTable) {
        session.materialize(KEY_DIGESTS, digests.digestPerKey(joinedTable));
        unsaved = Optional.of(file(newVersion));
        Path old = file(oldVersion);
        if (!Files.exists(old)) {
            return Difference.UNKNOWN;
        }
        String keys = String.join(", ", digests.keyNames());
        try {
            session.materialize(
                    CHANGED_KEYS,
                    "SELECT " + keys + ", earlier.digest IS NULL AS added FROM "
                            + session.declare(StoredParquet.read(List.of(old)))
                            + " AS earlier FULL JOIN " + KEY_DIGESTS
                            + " AS later USING (" + keys + ") WHERE earlier.digest IS DISTINCT FROM later.digest AND "
                            + Sql.noneNull(digests.keyNames()));
        } catch (GalenaException replacedMeanwhile) {
            return Difference.UNKNOWN;
        }
        if (session.number("SELECT count(*) FROM " + CHANGED_KEYS + " WHERE NOT added") > 0) {
            return Difference.CHANGED_KEYS;
        }
        return session.number("SELECT count(*) FROM " + CHANGED_KEYS) > 0 ? Difference.ADDED_KEYS : Difference.NONE;
    }

    /**
     * Saves the new version's digests in place of older ones. Call it once the table is known not to have changed while
     * it was read.
     */
    void save() {
        if (unsaved.isEmpty() || Files.exists(unsaved.get()) || !keysSurviveParquet()) {
            return;
        }
        Path target = unsaved.get();
        Path partial = folder.resolve(Warehouse.newId());
        try {
            Files.createDirectories(folder);
            session.execute("COPY " + KEY_DIGESTS + " TO " + Sql.text(partial.toString()) + " (FORMAT parquet)");
            LocalFiles.fsync(partial);
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
            LocalFiles.children(folder).stream()
                    .filter(other -> !other.equals(target))
                    .forEach(LocalFiles::deleteTree);
        } catch (IOException | GalenaException onlyACache) {
            unsaved = Optional.empty();
        }
    }

    private boolean keysSurviveParquet() {
        return session.describe(KEY_DIGESTS).stream().allMatch(field -> StoredColumn.survivesParquet(field.type()));
    }

    private Path file(String version) {
        return folder.resolve(Digests.name(version, FORMAT) + ".parquet");
    }
}
