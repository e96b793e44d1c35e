package dev.galena.cluster;

import dev.galena.model.HiveTableName;
import dev.galena.storage.RemoteFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The metastore as the Spark JVM sees it. Each call is one request. */
record MetastoreClient(SparkRequest.Sender sender) implements Metastore {
    @Override
    public Listing list(HiveTableName table) {
        return sender.send(new SparkRequest.ListTable(table));
    }

    @Override
    public Map<String, String> tableParameters(Optional<String> uri, HiveTableName name) {
        return sender.send(new SparkRequest.TableParameters(uri.orElse(null), name));
    }

    @Override
    public List<Long> countRows(List<RemoteFile.Convertible> files) {
        return sender.send(new SparkRequest.CountRows(files));
    }

    @Override
    public List<RemoteFile.Listed> convertToParquet(List<RemoteFile.Convertible> files, String folder) {
        return sender.send(new SparkRequest.ConvertToParquet(files, folder));
    }

    @Override
    public void createResultTable(
            HiveTableName table, String cube, List<Column> columns, List<String> partitionColumns) {
        sender.send(new SparkRequest.CreateResultTable(table, cube, columns, partitionColumns));
    }

    @Override
    public void replacePartitions(HiveTableName table, List<Replacement> written, List<String> dropped) {
        sender.send(new SparkRequest.ReplacePartitions(table, written, dropped));
    }

    @Override
    public Map<String, String> partitionVersions(HiveTableName table) {
        return sender.send(new SparkRequest.PartitionVersions(table));
    }

    @Override
    public List<List<String>> sql(List<String> statements) {
        return sender.send(new SparkRequest.RunSql(statements));
    }
}
