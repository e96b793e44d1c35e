package dev.galena.storage;

import dev.galena.model.RemoteUri;
import java.util.Map;
import java.util.Optional;

/** Reaches S3 from Galena's own process. The {@code lake} module implements it. */
public interface S3Provider {
    /** Reads Hadoop's settings, among them the {@code spark.hadoop.} keys of these. It sends no request. */
    Clients open(Map<String, String> sparkConf);

    /** One open project's connections to S3. Thread-safe. */
    interface Clients extends AutoCloseable {
        /**
         * The file system of a URI's bucket; absent if its settings are such that only Hadoop can honour them. Equal
         * arguments give equal file systems.
         *
         * @param whileWaiting runs on the thread that waits for a request, and cancels it by throwing
         */
        Optional<RemoteFileSystem> fileSystem(RemoteUri uri, Runnable whileWaiting);

        @Override
        void close();
    }
}
