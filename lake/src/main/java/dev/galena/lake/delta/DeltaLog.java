package dev.galena.lake.delta;

import dev.galena.lake.log.TableLog;
import dev.galena.lake.log.TableSnapshot;
import dev.galena.lake.log.TableStorage;
import dev.galena.lake.log.TableVersion;
import dev.galena.sql.Digests;
import java.util.Locale;
import java.util.Optional;

/** The log of a Delta Lake table. While the table is unchanged, this class loads none of Kernel's. */
public final class DeltaLog implements TableLog {
    static final String FOLDER = "_delta_log";

    /** With more new commits than this, the checkpoint is the shorter way to the latest version. */
    private static final int MAX_FOLLOWED_COMMITS = 20;

    private final TableStorage storage;
    private final String table;

    public DeltaLog(TableStorage storage, String table) {
        this.storage = storage;
        this.table = table;
    }

    /** The location of a version's commit. */
    static String commitFile(long version) {
        return FOLDER + String.format(Locale.ROOT, "/%020d.json", version);
    }

    /** Changes if a version's commit is replaced; empty if the log no longer has it. */
    static String stamp(TableStorage storage, long version) {
        return storage.find(commitFile(version))
                .map(file -> Digests.name(file.version()))
                .orElse("");
    }

    @Override
    public TableVersion latest(Optional<TableVersion> known) {
        return known.filter(version -> version.metadata().matches("\\d+"))
                .flatMap(this::follow)
                .orElseGet(() -> DeltaSnapshot.latest(storage, table));
    }

    /** Old commits are cleaned up in order. So if the known one is still there afterwards, no later one was missed. */
    private Optional<TableVersion> follow(TableVersion known) {
        long first = Long.parseLong(known.metadata());
        long last = first;
        while (!stamp(storage, last + 1).isEmpty()) {
            if (++last - first > MAX_FOLLOWED_COMMITS) {
                return Optional.empty();
            }
        }
        if (known.stamp().isEmpty() || !stamp(storage, first).equals(known.stamp())) {
            return Optional.empty();
        }
        return last == first ? Optional.of(known) : new DeltaSnapshot(storage, known).withSameDefinition(last);
    }

    @Override
    public TableSnapshot open(TableVersion version) {
        return new DeltaSnapshot(storage, version);
    }
}
