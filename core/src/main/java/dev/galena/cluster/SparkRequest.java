package dev.galena.cluster;

import dev.galena.model.HiveTableName;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteFileSystem;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Every request that Galena sends to its Spark JVM. A request and its answer travel by Java serialization. One that has
 * nothing to return answers true. Other packages send them through {@link ClusterAccess}.
 *
 * @param <T> the answer
 */
sealed interface SparkRequest<T> extends Serializable {
    /** Runs in the Spark JVM. */
    T execute(ClusterBackend backend);

    /** Sends a request, and waits for its answer. */
    interface Sender {
        <T> T send(SparkRequest<T> request);
    }

    /** Calls {@link RemoteFileSystem#listRecursively}. If the URI exists, it also finds which of the probes do. */
    record ListFiles(String uri, List<String> probes) implements SparkRequest<ListFiles.Answer> {
        /** The tree is null if the URI does not exist, since an Optional cannot be serialized. */
        record Answer(RemoteFileSystem.@Nullable Tree tree, List<String> existing) implements Serializable {}

        @Override
        public Answer execute(ClusterBackend backend) {
            RemoteFileSystem files = backend.fileSystem();
            return files.listRecursively(uri)
                    .map(tree -> new Answer(tree, files.existing(probes)))
                    .orElseGet(() -> new Answer(null, List.of()));
        }
    }

    /** Calls {@link RemoteFileSystem#names}. */
    record ListNames(String folder) implements SparkRequest<List<String>> {
        @Override
        public List<String> execute(ClusterBackend backend) {
            return backend.fileSystem().names(folder);
        }
    }

    /** Calls {@link RemoteFileSystem#existing}. */
    record FindExisting(List<String> uris) implements SparkRequest<List<String>> {
        @Override
        public List<String> execute(ClusterBackend backend) {
            return backend.fileSystem().existing(uris);
        }
    }

    /** Calls {@link RemoteFileSystem#download}. */
    record Download(Map<String, RemoteFile> files) implements SparkRequest<Boolean> {
        @Override
        public Boolean execute(ClusterBackend backend) {
            backend.fileSystem().download(files);
            return true;
        }
    }

    /** Calls {@link RemoteFileSystem#downloadFooters}. */
    record DownloadFooters(Map<String, RemoteFile.Listed> files) implements SparkRequest<Boolean> {
        @Override
        public Boolean execute(ClusterBackend backend) {
            backend.fileSystem().downloadFooters(files);
            return true;
        }
    }

    /** Calls {@link RemoteFileSystem#upload}. */
    record Upload(Map<String, String> uris) implements SparkRequest<Map<String, RemoteFile.Listed>> {
        @Override
        public Map<String, RemoteFile.Listed> execute(ClusterBackend backend) {
            return backend.fileSystem().upload(uris);
        }
    }

    /** Calls {@link RemoteFileSystem#delete}. */
    record Delete(List<String> uris) implements SparkRequest<Boolean> {
        @Override
        public Boolean execute(ClusterBackend backend) {
            backend.fileSystem().delete(uris);
            return true;
        }
    }

    /** Calls {@link RemoteFileSystem#checksum}. */
    record Checksum(String uri) implements SparkRequest<String> {
        @Override
        public String execute(ClusterBackend backend) {
            return backend.fileSystem().checksum(uri);
        }
    }

    /** Calls {@link RemoteFileSystem#createIfAbsent}. */
    record CreateIfAbsent(String uri, String text) implements SparkRequest<String> {
        @Override
        public String execute(ClusterBackend backend) {
            return backend.fileSystem().createIfAbsent(uri, text);
        }
    }

    /** Calls {@link Metastore#list}. */
    record ListTable(HiveTableName table) implements SparkRequest<Metastore.Listing> {
        @Override
        public Metastore.Listing execute(ClusterBackend backend) {
            return backend.metastore().list(table);
        }
    }

    /** Calls {@link Metastore#tableParameters}. An absent URI is null, since an Optional cannot be serialized. */
    record TableParameters(@Nullable String uri, HiveTableName table) implements SparkRequest<Map<String, String>> {
        @Override
        public Map<String, String> execute(ClusterBackend backend) {
            return backend.metastore().tableParameters(Optional.ofNullable(uri), table);
        }
    }

    /** Calls {@link Metastore#countRows}. */
    record CountRows(List<RemoteFile.Convertible> files) implements SparkRequest<List<Long>> {
        @Override
        public List<Long> execute(ClusterBackend backend) {
            return backend.metastore().countRows(files);
        }
    }

    /** Calls {@link Metastore#convertToParquet}. */
    record ConvertToParquet(List<RemoteFile.Convertible> files, String folder)
            implements SparkRequest<List<RemoteFile.Listed>> {
        @Override
        public List<RemoteFile.Listed> execute(ClusterBackend backend) {
            return backend.metastore().convertToParquet(files, folder);
        }
    }

    /** Calls {@link Metastore#createResultTable}. */
    record CreateResultTable(
            HiveTableName table, String cube, List<Metastore.Column> columns, List<String> partitionColumns)
            implements SparkRequest<Boolean> {
        @Override
        public Boolean execute(ClusterBackend backend) {
            backend.metastore().createResultTable(table, cube, columns, partitionColumns);
            return true;
        }
    }

    /** Calls {@link Metastore#replacePartitions}. */
    record ReplacePartitions(HiveTableName table, List<Metastore.Replacement> written, List<String> dropped)
            implements SparkRequest<Boolean> {
        @Override
        public Boolean execute(ClusterBackend backend) {
            backend.metastore().replacePartitions(table, written, dropped);
            return true;
        }
    }

    /** Calls {@link Metastore#partitionVersions}. */
    record PartitionVersions(HiveTableName table) implements SparkRequest<Map<String, String>> {
        @Override
        public Map<String, String> execute(ClusterBackend backend) {
            return backend.metastore().partitionVersions(table);
        }
    }

    /** Calls {@link Metastore#sql}. */
    record RunSql(List<String> statements) implements SparkRequest<List<List<String>>> {
        @Override
        public List<List<String>> execute(ClusterBackend backend) {
            return backend.metastore().sql(statements);
        }
    }

    /** Calls {@link ClusterBackend#run}. */
    record RunTasks<R>(List<TaskPayload<R>> payloads) implements SparkRequest<List<TaskResult<R>>> {
        @Override
        public List<TaskResult<R>> execute(ClusterBackend backend) {
            return backend.run(payloads);
        }
    }

    /** Calls {@link ClusterBackend#stopApplication}. */
    record StopApplication() implements SparkRequest<Boolean> {
        @Override
        public Boolean execute(ClusterBackend backend) {
            backend.stopApplication();
            return true;
        }
    }
}
