package dev.galena.source;

import dev.galena.model.TableSchema;
import dev.galena.sql.Digests;
import java.util.List;
import java.util.stream.Stream;

/** Spells out what decides a stored column's values besides the files' bytes. Part of the storage format. */
public final class ReaderFingerprint {
    /**
     * Raise it with a release that reads some unchanged files differently, and have the inspectors give those files'
     * layouts the new number. Periods that were built from them before then turn stale. The first release was 0.
     */
    public static final int REVISION = 1;

    private ReaderFingerprint() {}

    /** Names a schema, for versions. */
    public static String digest(List<TableSchema.Column> columns) {
        return Digests.name(columns.stream()
                .flatMap(column -> Stream.of(column.name(), column.reading()))
                .toList());
    }
}
