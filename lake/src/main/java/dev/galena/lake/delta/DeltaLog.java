package dev.galena.lake.delta;

import dev.galena.lake.log.TableLog;
import dev.galena.lake.log.TableSnapshot;
import dev.galena.lake.log.TableStorage;
import dev.galena.lake.log.TableVersion;
import dev.galena.sql.Digests;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** The log of a Delta Lake table. This class loads none of Kernel's. */
public final class DeltaLog implements TableLog {
    static final String FOLDER = "_delta_log";

    private final TableStorage storage;
    private final String table;
    private volatile Optional<Map.Entry<TableVersion, TableSnapshot>> lastRead = Optional.empty();

    public DeltaLog(TableStorage storage, String table) {
        this.storage = storage;
        this.table = table;
    }

    /** The name of a version's commit in the log. */
    static String commitFile(long version) {
        return String.format(Locale.ROOT, "%020d.json", version);
    }

    /** Changes if a version's commit is replaced; empty if the log no longer has it. */
    static String stamp(TableStorage storage, long version) {
        return storage.find(FOLDER + "/" + commitFile(version))
                .map(file -> Digests.name(file.version()))
                .orElse("");
    }

    @Override
    public TableVersion latest(Optional<TableVersion> known) {
        return known.filter(this::isCurrent).orElseGet(() -> {
            DeltaSnapshot snapshot = DeltaSnapshot.read(table, storage, OptionalLong.empty());
            TableVersion version = snapshot.version();
            lastRead = Optional.of(Map.entry(version, snapshot));
            return version;
        });
    }

    /** Old commits are cleaned up in order. So if a commit is still there after its successor was not, it has none. */
    private boolean isCurrent(TableVersion version) {
        return version.metadata().matches("\\d+")
                && stamp(storage, Long.parseLong(version.metadata()) + 1).isEmpty()
                && !version.stamp().isEmpty()
                && stamp(storage, Long.parseLong(version.metadata())).equals(version.stamp());
    }

    @Override
    public TableSnapshot open(TableVersion version) {
        return lastRead.filter(read -> read.getKey().equals(version))
                .map(Map.Entry::getValue)
                .orElseGet(() -> {
                    long number = Long.parseLong(version.metadata());
                    if (!stamp(storage, number).equals(version.stamp())) {
                        throw TableStorage.missing(table + "/" + FOLDER + "/" + commitFile(number));
                    }
                    return DeltaSnapshot.read(table, storage, OptionalLong.of(number));
                });
    }
}
