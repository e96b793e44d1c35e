package dev.galena.cluster;

import dev.galena.model.HiveTableName;
import dev.galena.storage.RemoteFile;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads and writes Hive tables, through the metastore and Spark SQL. */
public interface Metastore {
    /** The partition value that means NULL. */
    String NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

    /**
     * A column with DuckDB's name for its type.
     *
     * @param padded for each string type within its type, in order, whether it is a {@code char(n)}
     * @param defaulted whether it has a default value, which applies to the files written before it was added
     */
    record Column(String name, String type, List<Boolean> padded, boolean defaulted) implements Serializable {
        public Column(String name, String type) {
            this(name, type, List.of(), false);
        }
    }

    /**
     * A partition. An unpartitioned table has one, with an empty name.
     *
     * @param name its relative path, such as {@code dt=2024-01-01/hour=00}
     * @param reading a digest of the SerDe and its settings
     */
    record Partition(
            String name, Map<String, String> values, boolean parquet, String reading, List<RemoteFile.Listed> files)
            implements Serializable {}

    /** The current columns, partitions and files of a table. */
    record Listing(List<Column> columns, List<Column> partitionColumns, List<Partition> partitions)
            implements Serializable {}

    /** A Parquet file on this machine with the new rows of the partition that has this name. */
    record Replacement(String partition, String path) implements Serializable {}

    /** Fails with {@code SOURCE_MISSING} if the table, or the folder of a partition, is not there. */
    Listing list(HiveTableName table);

    /**
     * A table's parameters, such as Iceberg's {@code metadata_location}. Fails with {@code SOURCE_MISSING} if the table
     * is not there.
     *
     * @param uri the {@code thrift://} address of a metastore; absent for the one that Spark is configured with
     */
    Map<String, String> tableParameters(Optional<String> uri, HiveTableName name);

    /** The number of rows in each file. */
    List<Long> countRows(List<RemoteFile.Convertible> files);

    /**
     * Writes a Parquet copy of each file below a folder, without the partition columns. Returns the copies in the same
     * order.
     */
    List<RemoteFile.Listed> convertToParquet(List<RemoteFile.Convertible> files, String folder);

    /**
     * Creates a table for a cube's published results, unless it exists. Fails if it was not created for this cube, or
     * has other columns.
     */
    void createResultTable(HiveTableName table, String cube, List<Column> columns, List<String> partitionColumns);

    /**
     * Overwrites some partitions, as {@code INSERT OVERWRITE} does. Then drops others, given by name, with their files.
     */
    void replacePartitions(HiveTableName table, List<Replacement> written, List<String> dropped);

    /** Runs Spark SQL statements in one session, and returns the rows of the last as text. */
    List<List<String>> sql(List<String> statements);

    /** A digest of each partition's files, by the partition's name. */
    Map<String, String> partitionVersions(HiveTableName table);
}
