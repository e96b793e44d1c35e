package dev.galena.source;

import dev.galena.model.TableSchema;
import dev.galena.sql.Digests;
import java.util.List;
import java.util.stream.Stream;

/**
 * Identifies how source bytes are turned into values, so that a change to that makes periods stale. The
 * <em>readers</em> are the code that does it. Part of the storage format.
 */
public final class ReaderFingerprint {
    /**
     * The revision of the readers. Raise it in a release that reads some unchanged files differently, and have the
     * inspectors give those files' layouts the new number. Periods that were built from them earlier then turn stale.
     * The first release was 0.
     */
    public static final int REVISION = 1;

    private ReaderFingerprint() {}

    /** A digest of the columns' names and of how they are read. */
    public static String digest(List<TableSchema.Column> columns) {
        return Digests.name(columns.stream()
                .flatMap(column -> Stream.of(column.name(), column.reading()))
                .toList());
    }
}
