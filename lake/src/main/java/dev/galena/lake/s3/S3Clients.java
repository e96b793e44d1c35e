package dev.galena.lake.s3;

import dev.galena.model.RemoteUri;
import dev.galena.plugin.Plugins;
import dev.galena.storage.RemoteFileSystem;
import dev.galena.storage.S3Provider;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a client for each bucket, since each may have its own endpoint and credentials. */
final class S3Clients implements S3Provider.Clients {
    private final HadoopSettings settings;
    private final RequestPool pool = new RequestPool();
    private final Map<String, Optional<Bucket>> buckets = new ConcurrentHashMap<>();

    S3Clients(HadoopSettings settings) {
        this.settings = settings;
    }

    @Override
    public Optional<RemoteFileSystem> fileSystem(RemoteUri uri, Runnable whileWaiting) {
        return buckets.computeIfAbsent(uri.scheme() + "://" + uri.authority(), root -> Plugins.call(() -> open(uri)))
                .map(bucket -> new S3FileSystem(bucket, pool, whileWaiting));
    }

    private Optional<Bucket> open(RemoteUri uri) {
        return settings.forBucket(uri.scheme(), uri.authority()).map(own -> new Bucket(own, pool.httpClient()));
    }

    @Override
    public void close() {
        try (pool) {
            buckets.values().forEach(bucket -> bucket.ifPresent(Bucket::close));
        }
    }
}
