package dev.galena.lifecycle.publish;

import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/** Where a table is published, locked until it is closed. Partitions are named by their folders. */
interface PublishTarget extends AutoCloseable {
    String name();

    /** Those that were published. */
    List<String> partitions();

    int partitionsWithRows();

    /** Whether a partition was made from these inputs, and has not been touched since. */
    boolean isCurrent(String partition, String inputs);

    /** Records partitions as ours and out of date before they are touched, so that the next run finishes what a crash cut short. */
    void claim(Collection<String> names);

    /** Where to write the file that {@link #install} takes. */
    Path staged();

    /** Puts the staged file in a partition, unless that has the same bytes already. Returns whether it does. */
    boolean install(String partition, String inputs);

    /** Returns whether the partition had rows. */
    boolean remove(String partition);

    /** Remembers that these inputs give no rows, as when an inner join matches none. */
    void markEmpty(String partition, String inputs);

    /** Makes all changes so far last. */
    void save();

    @Override
    void close();
}
