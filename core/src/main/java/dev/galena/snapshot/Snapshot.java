package dev.galena.snapshot;

import dev.galena.catalog.Catalog;
import dev.galena.catalog.CubeState;
import dev.galena.catalog.WarehouseLocks;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Grants;
import dev.galena.model.Model;
import dev.galena.source.SourceSnapshot;
import dev.galena.sql.Dialect;
import dev.galena.sql.Sql;
import java.util.Optional;

/**
 * What one query or plan sees: the model, a version of the catalog and a listing of the source. Its segment files are
 * not deleted until it is closed.
 */
public final class Snapshot implements AutoCloseable {
    private final Workspace workspace;
    private final SourceSnapshot source;
    private final Catalog.Contents catalog;
    private final WarehouseLocks.HeldLock lease;
    private final SourceSnapshot.Hold sourceHold;
    private final Optional<Grants> grants;

    Snapshot(Workspace workspace, SourceSnapshot source, Catalog.Contents catalog, WarehouseLocks.HeldLock lease) {
        this.workspace = workspace;
        this.source = source;
        this.catalog = catalog;
        this.lease = lease;
        sourceHold = source.hold();
        grants = Optional.empty();
    }

    private Snapshot(Snapshot whole, Optional<Grants> grants) {
        workspace = whole.workspace;
        source = whole.source;
        catalog = whole.catalog;
        lease = whole.lease;
        sourceHold = whole.sourceHold;
        this.grants = grants;
    }

    /** This snapshot for a reader's statements. Close only one of the two. */
    public Snapshot withGrants(Optional<Grants> readers) {
        return new Snapshot(this, readers);
    }

    /** What statements may see of it; absent for everything. The analysis of a statement enforces that. */
    public Optional<Grants> grants() {
        return grants;
    }

    public Workspace workspace() {
        return workspace;
    }

    public Model model() {
        return workspace.model();
    }

    public Dialect dialect() {
        return workspace.engine().dialect();
    }

    public SourceSnapshot source() {
        return source;
    }

    public Workspace.UnleasedSnapshot unleased() {
        return new Workspace.UnleasedSnapshot(catalog.version(), source);
    }

    public Catalog.Contents catalog() {
        return catalog;
    }

    /** Binds a cube. This needs its tables' columns, but not their periods. */
    public CuboidLayout layout(CubeDefinition cube) {
        return workspace.layout(cube, source).continuing(catalog.cube(cube.name()));
    }

    public CubeStatus status(CubeDefinition cube) {
        return workspace.status(layout(cube), source, catalog.cube(cube.name()));
    }

    /** The status that a cube would have before its first build. The cube need not be in the model. */
    public CubeStatus unbuiltStatus(CuboidLayout layout) {
        return new StalenessChecker(workspace, source, layout)
                .compare(CubeState.empty(Sql.fold(layout.cube().name())));
    }

    @Override
    public void close() {
        try (lease) {
            sourceHold.close();
        }
    }
}
