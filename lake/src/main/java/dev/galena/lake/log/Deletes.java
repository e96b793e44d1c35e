package dev.galena.lake.log;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Rows that are deleted from data files which still store them. */
public sealed interface Deletes {
    String id();

    /** A bitmap of one file's deleted positions. The reader gives each position to a consumer. */
    record Vector(String id, Consumer<LongConsumer> reader) implements Deletes {}

    /** A Parquet file of paths and positions. It applies to files of at most its sequence number. */
    record Positions(TableFile file, long sequence) implements Deletes {
        @Override
        public String id() {
            return file.id();
        }
    }

    /**
     * A Parquet file of keys. It applies to files of a lower sequence number.
     *
     * @param global whether it applies to all partitions, and not only to its own
     */
    record Keys(TableFile file, long sequence, List<TableField> keys, boolean global) implements Deletes {
        @Override
        public String id() {
            return file.id();
        }
    }
}
