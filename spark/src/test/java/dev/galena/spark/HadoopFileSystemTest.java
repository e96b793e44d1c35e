package dev.galena.spark;

import dev.galena.storage.FileSystem;
import dev.galena.testing.FileSystemContract;
import org.apache.hadoop.conf.Configuration;

class HadoopFileSystemTest extends FileSystemContract {
    private static final FileSystem HADOOP = new HadoopFileSystem(new Configuration());

    @Override
    protected FileSystem fileSystem() {
        return HADOOP;
    }

    @Override
    protected String location(String relative) {
        return "file://" + folder.resolve(relative);
    }
}
