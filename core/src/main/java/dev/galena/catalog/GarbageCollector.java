package dev.galena.catalog;

import dev.galena.sql.Sql;
import dev.galena.storage.LocalFiles;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Deletes the folders of a cube that nothing can need. The cube's writer calls it before and after its work, under the
 * cube's lock.
 *
 * <p>Every folder must be accounted for. It is <em>live</em> if the current state uses it, <em>retired</em> if an
 * earlier version did, <em>kept</em> if a recovery found it unused, or left by a writer that the catalog knows did not
 * finish. Any other folder may be the only copy of its data, and stops the writer.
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
        cubeFolder = LocalFiles.folderName(cube);
    }

    /**
     * Fails unless the catalog accounts for all the cube's folders. Then records that a writer has begun, so that
     * unknown folders count as its leftovers from now on.
     */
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
        List<String> unknown = warehouse.nonEmptyFolders(cube, unknownFolders());
        if (!unknown.isEmpty()) {
            throw CatalogIntegrityCheck.mismatchError(
                    "The catalog does not know " + warehouse.location(cube, unknown.get(0))
                            + (unknown.size() > 1 ? " and " + (unknown.size() - 1) + " more folders" : ""));
        }
        database.write(handle -> handle.execute("INSERT INTO writing VALUES (?)", cubeFolder));
    }

    /**
     * For a writer that stops without cleaning up: writes the manifest, so that its commits survive the loss of the
     * catalog.
     */
    public void abandon() {
        catalog.writeManifest(cube);
    }

    /**
     * Writes the cube's manifest, and deletes leftovers and unleased retired folders. The callback runs before each
     * deletion.
     */
    public void finish(Consumer<String> beforeDelete) {
        catalog.integrityCheck().requireCurrent();
        catalog.integrityCheck().requireAtMostOneManifest(cube);
        try {
            // Delete these first, because the manifest may need their disk space.
            warehouse.delete(cube, unknownFolders(), beforeDelete);
        } finally {
            catalog.writeManifest(cube);
        }
        // Retired folders may go only now, because the previous manifest still named them.
        Set<String> live = catalog.contents().cube(cube).folders();
        List<String> unleased = retiredFolders().entrySet().stream()
                .filter(folder -> !warehouse.locks().isLeasedBefore(folder.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        warehouse.delete(
                cube, unleased.stream().filter(folder -> !live.contains(folder)).toList(), beforeDelete);
        warehouse.fsyncCubeFolder(cube);
        warehouse.deleteIndexesExcept(cube, live);
        database.write(handle -> {
            unleased.forEach(
                    folder -> handle.execute("DELETE FROM retired WHERE cube = ? AND folder = ?", cube, folder));
            return handle.execute("DELETE FROM writing WHERE cube_folder = ?", cubeFolder);
        });
        database.checkpoint();
        warehouse.removeAbandonedSpills();
    }

    /**
     * Marks the folders that the catalog does not know as kept, so that they are never deleted. Returns their
     * locations.
     */
    List<String> keepUnknownFolders() {
        List<String> unknown = warehouse.nonEmptyFolders(cube, unknownFolders());
        database.write(handle -> {
            unknown.forEach(folder -> handle.execute("INSERT INTO kept VALUES (?, ?)", cubeFolder, folder));
            return handle.execute("DELETE FROM writing WHERE cube_folder = ?", cubeFolder);
        });
        return unknown.stream().map(folder -> warehouse.location(cube, folder)).toList();
    }

    private List<String> unknownFolders() {
        // Read the catalog again, because a commit that reported a failure may have gone through.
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
