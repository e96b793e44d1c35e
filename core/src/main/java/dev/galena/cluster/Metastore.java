package dev.galena.cluster;

import dev.galena.model.HiveTableName;
import dev.galena.storage.RemoteFile;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** Hive's metastore, and Spark SQL over its tables. */
public interface Metastore {
    /** Stands for NULL in a partition's values. */
    String NO_VALUE = "__HIVE_DEFAULT_PARTITION__";

    /**
     * A column with DuckDB's name for its type.
     *
     * @param padded for each text in its type, in order, whether it is a {@code char(n)}
     * @param defaulted whether it has a value in files that were written before it was added
     */
    record Column(String name, String type, List<Boolean> padded, boolean defaulted) implements Serializable {
        public Column(String name, String type) {
            this(name, type, List.of(), false);
        }
    }

    /**
     * A partition, or all of a table that has none.
     *
     * @param name its folders, such as {@code dt=2024-01-01/hour=00}
     * @param reading names the settings that its files are read with
     */
    record Partition(
            String name, Map<String, String> values, boolean parquet, String reading, List<RemoteFile.Listed> files)
            implements Serializable {}

    /** A table as it is now. */
    record Listing(List<Column> columns, List<Column> partitionColumns, List<Partition> partitions)
            implements Serializable {}

    /** A Parquet file on this machine with the rows of one partition, which is named by its folders. */
    record Replacement(String partition, String path) implements Serializable {}

    /** Fails with {@code SOURCE_MISSING} if the table, or the folder of a partition, is not there. */
    Listing list(HiveTableName table);

    /** The rows in each file. */
    List<Long> countRows(List<RemoteFile.Convertible> files);

    /** Writes each file as Parquet below a folder, without its partition columns. */
    List<RemoteFile.Listed> convertToParquet(List<RemoteFile.Convertible> files, String folder);

    /** Creates a result table, unless it exists. Fails if it belongs to something else than this cube, or has other columns. */
    void createResultTable(HiveTableName table, String cube, List<Column> columns, List<String> partitionColumns);

    /** Overwrites some partitions, as {@code INSERT OVERWRITE} does. Then drops others, given by name, with their files. */
    void replacePartitions(HiveTableName table, List<Replacement> written, List<String> dropped);

    /** Runs Spark SQL statements in one session, and gives the rows of the last as text. */
    List<List<String>> sql(List<String> statements);

    /** A text for each partition, by name, that changes with its files. */
    Map<String, String> partitionVersions(HiveTableName table);
}
