package dev.galena.lifecycle;

import dev.galena.catalog.GarbageCollector;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.GalenaException;
import java.util.function.Consumer;

/** Runs a writer's work under the cube's lock, and then deletes the folders that nothing can need. */
final class ExclusiveWrite {
    private final GarbageCollector accounting;

    ExclusiveWrite(Workspace workspace, String cube) {
        accounting = new GarbageCollector(workspace.warehouse(), workspace.catalog(), cube);
    }

    /** The work does not start unless the catalog accounts for all the cube's files. */
    void cleanAfter(Runnable work, Consumer<String> beforeDelete) {
        accounting.begin();
        try {
            work.run();
        } catch (GalenaException fault) {
            try {
                accounting.abandon();
            } catch (GalenaException second) {
                fault.addSuppressed(second);
            }
            throw fault;
        }
        accounting.finish(beforeDelete);
    }
}
