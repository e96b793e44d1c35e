package dev.galena.lifecycle;

import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.SourceReadRetry;
import dev.galena.snapshot.Workspace;
import java.time.Duration;
import java.util.function.Function;

/** Gives a reader the catalog and the source as they are now, never a cached listing. */
public final class LatestSnapshot {
    private LatestSnapshot() {}

    /** Runs the reader on a new snapshot, and again on another if the source changes meanwhile or damage is found. */
    public static <T> T read(Workspace workspace, Function<Snapshot, T> reader) {
        return SourceReadRetry.retrying(again -> {
            try (Snapshot snapshot = workspace.snapshot(Duration.ZERO)) {
                return reader.apply(snapshot);
            }
        });
    }
}
