package dev.galena.spark;

import dev.galena.cluster.Metastore;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.RemoteFile;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/**
 * Reads some files of one Hive table through Spark SQL. It filters by their partitions, so no other partition is
 * opened.
 */
final class HiveScan {
    private static final String FILE_INDEX = "galena_file";
    /** Larger than any file, so that one task reads all of it and writes one copy. */
    private static final String WHOLE_FILES = Long.toString(1L << 40);
    /** The index of a file that is not wanted, but shares a partition with one that is. */
    private static final int UNWANTED = -1;

    private final SparkBackend backend;
    private final List<RemoteFile.Convertible> files;
    private final CatalogTable table;

    HiveScan(SparkBackend backend, List<RemoteFile.Convertible> files) {
        this.backend = backend;
        this.files = files;
        table = backend.catalog().require(files.get(0).table());
    }

    List<Long> count() {
        FileIndexes fileIndexes = fileIndexes();
        long[] counts = new long[files.size()];
        for (Row row : read(session ->
                rows(session).groupBy(functions.input_file_name()).count().collectAsList())) {
            int index = fileIndexes.call(row.getString(0));
            if (index != UNWANTED) {
                counts[index] += row.getLong(1);
            }
        }
        return Arrays.stream(counts).boxed().toList();
    }

    List<RemoteFile.Listed> convert(String folder) {
        Column index = functions.udf(fileIndexes(), DataTypes.IntegerType).apply(functions.input_file_name());
        Column[] columns = Stream.concat(
                        Stream.of(table.dataSchema().fieldNames()).map(HiveScan::column),
                        Stream.of(index.as(FILE_INDEX)))
                .toArray(Column[]::new);
        read(session -> {
            Stream.of(
                            "spark.sql.files.maxPartitionBytes",
                            "spark.sql.files.openCostInBytes",
                            "mapreduce.input.fileinputformat.split.minsize")
                    .forEach(key -> session.conf().set(key, WHOLE_FILES));
            session.conf().set("spark.sql.files.maxRecordsPerFile", "0");
            session.conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
            session.conf().set("spark.sql.parquet.writeLegacyFormat", "false");
            // Galena does not inspect the footers of the copies, so their dates must not use the legacy calendar.
            session.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
            session.conf().set("spark.sql.readSideCharPadding", "false");
            rows(session)
                    .select(columns)
                    .where(column(FILE_INDEX).notEqual(UNWANTED))
                    .write()
                    .partitionBy(FILE_INDEX)
                    .parquet(folder);
            return true;
        });
        Map<String, List<RemoteFile.Listed>> copies = backend.catalog().filesIn(folder).orElse(List.of()).stream()
                .collect(Collectors.groupingBy(copy ->
                        copy.uri().substring(folder.length() + 1, copy.uri().lastIndexOf('/'))));
        return IntStream.range(0, files.size())
                .mapToObj(i -> {
                    List<RemoteFile.Listed> own = copies.getOrDefault(FILE_INDEX + "=" + i, List.of());
                    if (own.size() != 1) {
                        throw new GalenaException(
                                ErrorCode.CLUSTER,
                                "Spark SQL made " + own.size() + " copies of "
                                        + files.get(i).uri() + " instead of one");
                    }
                    return own.get(0);
                })
                .toList();
    }

    /** Fails if a file has changed, since that would explain a failure and invalidate a result. */
    private <T> T read(Function<SparkSession, T> work) {
        try {
            return backend.withSession(work);
        } finally {
            if (!backend.call().cancellation().isCancelled()) {
                backend.fileSystem()
                        .requireCurrent(files.stream()
                                .map(RemoteFile.Convertible::original)
                                .toList());
            }
        }
    }

    private Dataset<Row> rows(SparkSession session) {
        // Spark's native readers assume every partition to have the table's format.
        boolean uniform = table.partitionColumnNames().isEmpty()
                || backend.catalog().partitions(files.get(0).table()).stream()
                        .allMatch(partition -> partition
                                .storage()
                                .serde()
                                .equals(table.storage().serde()));
        session.conf().set("spark.sql.hive.convertMetastoreParquet", uniform);
        session.conf().set("spark.sql.hive.convertMetastoreOrc", uniform);
        Column wanted = files.stream()
                .map(RemoteFile.Convertible::partition)
                .distinct()
                .map(this::isIn)
                .reduce(Column::or)
                .orElseThrow();
        return session.table(HiveMetastore.quoted(files.get(0).table())).where(wanted);
    }

    private Column isIn(Map<String, String> partition) {
        return partition.entrySet().stream()
                .map(value -> value.getValue().equals(Metastore.NULL_PARTITION)
                        ? column(value.getKey()).isNull()
                        : column(value.getKey()).equalTo(functions.lit(value.getValue())))
                .reduce(Column::and)
                .orElse(functions.lit(true));
    }

    private static Column column(String name) {
        return functions.col(HiveMetastore.quoted(name));
    }

    private FileIndexes fileIndexes() {
        Map<String, Integer> byPath = new HashMap<>();
        files.stream()
                .map(file -> file.uri().substring(0, file.uri().lastIndexOf('/')))
                .distinct()
                .forEach(folder -> backend.fileSystem()
                        .names(folder)
                        .forEach(name -> byPath.put(FileIndexes.pathOf(folder + "/" + name), UNWANTED)));
        IntStream.range(0, files.size())
                .forEach(i -> byPath.put(FileIndexes.pathOf(files.get(i).uri()), i));
        return new FileIndexes(byPath, new ConcurrentHashMap<>());
    }

    /**
     * Finds a file's index in the list from Spark's name for it. An unknown name fails, since a wanted file could
     * otherwise seem to have no rows.
     */
    private record FileIndexes(Map<String, Integer> byPath, Map<String, Integer> byName)
            implements org.apache.spark.sql.api.java.UDF1<String, Integer> {
        static String pathOf(String uri) {
            return new org.apache.hadoop.fs.Path(uri).toUri().getPath();
        }

        /** Hive's readers give a path as it is, and Spark's own as a URI with escapes. */
        @Override
        public Integer call(String name) {
            return byName.computeIfAbsent(
                    name,
                    key -> Optional.ofNullable(byPath.get(pathOf(name)))
                            .or(() -> Optional.ofNullable(byPath.get(java.net.URLDecoder.decode(
                                    pathOf(name).replace("+", "%2B"), StandardCharsets.UTF_8))))
                            .orElseThrow(() -> new GalenaException(
                                    ErrorCode.SOURCE_CHANGING,
                                    name + " appeared while its table was read. Try again when it is complete.")));
        }
    }
}
