package dev.galena.lake.iceberg;

import dev.galena.lake.log.TableLog;
import dev.galena.lake.log.TableSnapshot;
import dev.galena.lake.log.TableStorage;
import dev.galena.lake.log.TableVersion;
import dev.galena.source.SourceErrors;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** The log of an Iceberg table that is named by its folder or by a metadata file. This class loads none of Iceberg's. */
public final class IcebergFolderLog implements TableLog {
    private static final String HINT = "metadata/version-hint.text";
    private static final List<String> SUFFIXES = List.of(".metadata.json", ".gz.metadata.json", ".metadata.json.gz");
    private static final int HINT_ATTEMPTS = 4;
    private static final Duration HINT_PAUSE = Duration.ofMillis(50);
    private static final int LONGEST_HINT = 1024;

    private final TableStorage storage;
    private final String table;
    private final Optional<String> metadataFile;
    private volatile Optional<Map.Entry<TableVersion, TableSnapshot>> lastRead = Optional.empty();

    private record MetadataFile(String location, String stamp) {}

    public IcebergFolderLog(TableStorage storage, String table, Optional<String> metadataFile) {
        this.storage = storage;
        this.table = table;
        this.metadataFile = metadataFile;
    }

    @Override
    public TableVersion latest(Optional<TableVersion> known) {
        MetadataFile current = metadataFile
                .map(location -> find(location)
                        .orElseThrow(() -> new GalenaException(
                                ErrorCode.SOURCE_MISSING,
                                location + " does not exist. Correct `path`, or read the table through its catalog.")))
                .orElseGet(this::hinted);
        return known.filter(version -> version.metadata().equals(current.location())
                        && version.stamp().equals(current.stamp()))
                .orElseGet(() -> {
                    IcebergSnapshot snapshot = IcebergSnapshot.read(table, storage, current.location());
                    TableVersion version = snapshot.version(current.stamp());
                    lastRead = Optional.of(Map.entry(version, snapshot));
                    return version;
                });
    }

    @Override
    public TableSnapshot open(TableVersion version) {
        return lastRead.filter(read -> read.getKey().equals(version))
                .map(Map.Entry::getValue)
                .orElseGet(() -> {
                    IcebergSnapshot snapshot = IcebergSnapshot.read(table, storage, version.metadata());
                    if (!snapshot.version(version.stamp()).equals(version)) {
                        throw SourceErrors.changing(version.metadata());
                    }
                    return snapshot;
                });
    }

    private Optional<MetadataFile> find(String location) {
        return storage.find(location)
                .map(attributes -> new MetadataFile(storage.resolve(location), attributes.version()));
    }

    private Optional<MetadataFile> named(String name) {
        return SUFFIXES.stream()
                .map(suffix -> find("metadata/" + name + suffix))
                .filter(Optional::isPresent)
                .findFirst()
                .orElse(Optional.empty());
    }

    /** A commit writes the next numbered file first and the hint afterwards, so the hint is only where to start. */
    private MetadataFile hinted() {
        String hint = hint();
        if (!hint.matches("\\d{1,18}")) {
            return named(hint.replaceFirst("\\.metadata\\.json$", "")).orElseThrow(() -> badHint(hint));
        }
        long number = Long.parseLong(hint);
        Optional<MetadataFile> current = named("v" + number);
        for (Optional<MetadataFile> next = named("v" + ++number); next.isPresent(); next = named("v" + ++number)) {
            current = next;
        }
        return current.orElseThrow(() -> badHint(hint));
    }

    /** A commit deletes the hint before it moves the new one into place, so a missing one is waited for briefly. */
    private String hint() {
        for (int attempt = 1; attempt <= HINT_ATTEMPTS; attempt++) {
            try (InputStream input = Channels.newInputStream(storage.open(HINT))) {
                return new String(input.readNBytes(LONGEST_HINT), StandardCharsets.UTF_8).strip();
            } catch (IOException fault) {
                throw SourceErrors.unreadable(table + "/" + HINT, fault);
            } catch (GalenaException fault) {
                if (fault.code() != ErrorCode.SOURCE_CHANGING) {
                    throw fault;
                }
                LockSupport.parkNanos(HINT_PAUSE.toNanos());
            }
        }
        throw unknownMetadata("it has no " + HINT);
    }

    private GalenaException badHint(String hint) {
        return unknownMetadata("its " + HINT + " holds \"" + hint + "\", which names no metadata file");
    }

    private GalenaException unknownMetadata(String why) {
        return SourceErrors.unreadable(
                table,
                "it is an Iceberg table, but " + why + ", so only its catalog knows which metadata is current. Read it"
                        + " through that catalog, with `connection` and `table`, or give the path of a *.metadata.json file."
                        + " See docs/sources.md.");
    }
}
