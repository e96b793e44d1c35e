package dev.galena.bench.data;

import java.io.IOException;
import java.util.List;

/** A table of {@link LakeFile}s that is partitioned by day, and is written through its format's own library. */
public interface LakeTable {
    /** Adds files in one commit, with their statistics. */
    void append(List<LakeFile> files) throws IOException;
}
