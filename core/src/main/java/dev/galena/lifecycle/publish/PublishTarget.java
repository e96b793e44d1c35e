package dev.galena.lifecycle.publish;

import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/**
 * A folder or Hive table to publish to, locked until it is closed. A partition is named by its folder, such as
 * {@code dt=2024-01-31}. Its {@code inputs} are a digest of all that its rows depend on.
 */
interface PublishTarget extends AutoCloseable {
    String name();

    /** The partitions that Galena has published. */
    List<String> partitions();

    int partitionsWithRows();

    /** Whether a partition was made from these inputs, and has not been touched since. */
    boolean isCurrent(String partition, String inputs);

    /**
     * Records partitions as Galena's and out of date. Call it before writing them, so that the next run finishes the
     * work after a crash.
     */
    void markPending(Collection<String> names);

    /** Where to write the file that {@link #install} takes. */
    Path stagingFile();

    /**
     * Makes the staging file a partition's data, unless the partition already has the same bytes. Returns whether the
     * partition changed.
     */
    boolean install(String partition, String inputs);

    /** Removes a partition, and returns whether it had rows. */
    boolean remove(String partition);

    /** Records that these inputs give no rows, as when an inner join matches none. */
    void markEmpty(String partition, String inputs);

    /** Makes all changes so far durable. */
    void save();

    @Override
    void close();
}
