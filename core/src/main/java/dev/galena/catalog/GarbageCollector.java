package dev.galena.catalog;

import dev.galena.sql.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Accounts for every folder of a cube while one writer holds its lock, and deletes those that nothing can need.
 *
 * <p>A folder is live, retired, kept by a recovery, or left by a writer that the catalog knows not to have finished.
 * Any other was put there behind the catalog's back, and may be the only copy of its data.
 */
public final class GarbageCollector {
    private final Warehouse warehouse;
    private final Catalog catalog;
    private final SqliteDatabase database;
    private final String cube;
    private final String cubeFolder;

    public GarbageCollector(Warehouse warehouse, Catalog catalog, String cube) {
        this.warehouse = warehouse;
        this.catalog = catalog;
        this.cube = Sql.fold(cube);
        database = catalog.writer();
        cubeFolder = Warehouse.folderName(cube);
    }

    /** Fails unless the catalog accounts for all the cube's files. Then notes that new ones are this writer's. */
    public void begin() {
        catalog.integrityCheck().requireCurrent();
        warehouse.requireOwnership();
        if (hasUnfinishedWriter()) {
            // A crash between writing a manifest and deleting the one before leaves both.
            List<Manifests.Commit> manifests = warehouse.manifests().of(cube);
            warehouse.manifests().delete(manifests.subList(0, Math.max(0, manifests.size() - 1)));
            return;
        }
        catalog.integrityCheck().requireAtMostOneManifest(cube);
        List<String> unknown = warehouse.withFiles(cube, unknownFolders());
        if (!unknown.isEmpty()) {
            throw CatalogIntegrityCheck.mismatchError(
                    "The catalog does not know " + warehouse.location(cube, unknown.get(0))
                            + (unknown.size() > 1 ? " and " + (unknown.size() - 1) + " more folders" : ""));
        }
        database.write(handle -> handle.execute("INSERT INTO writing VALUES (?)", cubeFolder));
    }

    /** Makes what has been committed survive the loss of the catalog, for a writer that stops without cleaning up. */
    public void abandon() {
        catalog.writeManifest(cube);
    }

    /** Writes the cube's manifest, and cleans up. The callback hears of each folder beforehand. */
    public void finish(Consumer<String> beforeDelete) {
        catalog.integrityCheck().requireCurrent();
        catalog.integrityCheck().requireAtMostOneManifest(cube);
        try {
            // First, because the manifest may need the room that these take.
            warehouse.delete(cube, unknownFolders(), beforeDelete);
        } finally {
            catalog.writeManifest(cube);
        }
        // Only now does no manifest name a retired folder.
        Set<String> live = catalog.contents().cube(cube).folders();
        List<String> unleased = retiredFolders().entrySet().stream()
                .filter(folder -> !warehouse.locks().isLeasedBefore(folder.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        warehouse.delete(
                cube, unleased.stream().filter(folder -> !live.contains(folder)).toList(), beforeDelete);
        warehouse.syncFolderOf(cube);
        database.write(handle -> {
            unleased.forEach(
                    folder -> handle.execute("DELETE FROM retired WHERE cube = ? AND folder = ?", cube, folder));
            return handle.execute("DELETE FROM writing WHERE cube_folder = ?", cubeFolder);
        });
        database.checkpoint();
        warehouse.removeAbandonedSpills();
    }

    /** Puts the folders that the catalog does not know out of the reach of clean-up, and tells where they are. */
    List<String> keepUnknownFolders() {
        List<String> unknown = warehouse.withFiles(cube, unknownFolders());
        database.write(handle -> {
            unknown.forEach(folder -> handle.execute("INSERT INTO kept VALUES (?, ?)", cubeFolder, folder));
            return handle.execute("DELETE FROM writing WHERE cube_folder = ?", cubeFolder);
        });
        return unknown.stream().map(folder -> warehouse.location(cube, folder)).toList();
    }

    private List<String> unknownFolders() {
        // Read anew, because a commit that reported a failure may have gone through.
        Set<String> known = new HashSet<>(catalog.contents().cube(cube).folders());
        known.addAll(retiredFolders().keySet());
        known.addAll(database.run(handle -> handle.select("SELECT folder FROM kept WHERE cube_folder = ?", cubeFolder)
                .mapTo(String.class)
                .list()));
        return warehouse.foldersOf(cube).stream()
                .filter(folder -> !known.contains(folder))
                .sorted()
                .toList();
    }

    private boolean hasUnfinishedWriter() {
        return database.run(handle -> handle.select("SELECT 1 FROM writing WHERE cube_folder = ?", cubeFolder)
                .mapTo(int.class)
                .findOne()
                .isPresent());
    }

    /** The folders that earlier versions used, each with the first version that did not. */
    private Map<String, Long> retiredFolders() {
        return database.run(handle -> handle.select("SELECT folder, version FROM retired WHERE cube = ?", cube)
                .map((row, context) -> Map.entry(row.getString(1), row.getLong(2)))
                .collectToMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
