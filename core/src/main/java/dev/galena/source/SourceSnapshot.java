package dev.galena.source;

import dev.galena.cluster.ClusterAccess;
import dev.galena.engine.Engine;
import dev.galena.model.Model;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** One listing of a model's tables. Each is listed when first asked for, and then stays as it was. Thread-safe. */
public interface SourceSnapshot {
    /** See {@link #hold}. */
    interface Hold extends AutoCloseable {
        @Override
        void close();
    }

    /**
     * The first listing of a model. It reads nothing until a table is asked for.
     *
     * @param scratch a folder in the warehouse for copies of files that DuckDB cannot read as they are
     * @param own a folder that no other listing uses, for copies of the files that are being appended to
     */
    static SourceSnapshot open(
            Model model,
            Engine engine,
            MetadataStore metadataStore,
            Path scratch,
            Path own,
            Optional<ClusterAccess> remote) {
        return TableListing.open(model, engine, metadataStore, scratch, own, remote, Clock.systemUTC());
    }

    /** The table of that name, in any case, which must be in the model. */
    Table table(String name);

    /** Keeps what this listing has copied of growing files until the hold is closed, whatever is listed later. */
    Hold hold();

    /** A new listing. A table whose files have not changed is the same object in both. */
    SourceSnapshot relisted();

    /** Whether any of these files has changed or gone since it was listed. */
    boolean haveMoved(Collection<SourceFile> files);

    /** Finds which of these files made a statement fail, and says so; gives the fault back if none did. */
    GalenaException blame(GalenaException fault, Table table, List<SourceFile> files);
}
