package dev.galena.source.jdbc;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.galena.engine.InputFile;
import dev.galena.engine.SqlWithFiles;
import dev.galena.source.jdbc.TableQueries.Checksum;
import dev.galena.sql.Sql;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds fetched rows as text until DuckDB converts them: a temporary file of JSON lines for each partition. Rows may
 * come in any order, so the database need not sort them. One buffer of fixed size serves all partitions.
 */
final class StagedRows implements AutoCloseable {
    /** The column with each row's hash. */
    static final String HASH = "hash";

    private static final int BUFFER_CHARACTERS = 4 << 20;

    private final Path folder;
    private final int columns;
    private final Map<String, Checksum> checksums = new TreeMap<>();
    private final Map<String, Path> files = new HashMap<>();
    private final Map<String, StringBuilder> buffers = new HashMap<>();
    private long buffered;
    private long longestLine;

    StagedRows(Path scratch, int columns) {
        folder = scratch.resolve(UUID.randomUUID().toString());
        this.columns = columns;
    }

    /** The column with the text of the table's column at an index. */
    static String column(int index) {
        return "c" + index;
    }

    void add(String partition, long hash, @Nullable String[] values) {
        checksums.merge(partition, new Checksum(1, hash), Checksum::plus);
        StringBuilder lines = buffers.computeIfAbsent(partition, key -> new StringBuilder());
        int start = lines.length();
        lines.append("{\"" + HASH + "\":").append(hash);
        for (int index = 0; index < values.length; index++) {
            String value = values[index];
            if (value != null) {
                lines.append(",\"c").append(index).append("\":\"");
                JsonStringEncoder.getInstance().quoteAsString(value, lines);
                lines.append('"');
            }
        }
        lines.append("}\n");
        longestLine = Math.max(longestLine, lines.length() - start);
        buffered += lines.length() - start;
        if (buffered > BUFFER_CHARACTERS) {
            flush();
        }
    }

    private void flush() {
        try {
            Files.createDirectories(folder);
            for (Map.Entry<String, StringBuilder> buffer : buffers.entrySet()) {
                Files.write(
                        files.computeIfAbsent(buffer.getKey(), key -> folder.resolve(files.size() + ".json")),
                        buffer.getValue().toString().getBytes(StandardCharsets.UTF_8),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND);
            }
        } catch (IOException fault) {
            throw LocalFiles.failure("write in", folder, fault);
        }
        buffers.clear();
        buffered = 0;
    }

    /** The checksums of the partitions that have rows here. */
    Map<String, Checksum> checksums() {
        return checksums;
    }

    /** A FROM item for a partition's rows; absent if it has none. */
    Optional<SqlWithFiles> scan(String partition) {
        if (buffered > 0) {
            flush();
        }
        String types = Sql.list(
                Stream.concat(
                                Stream.of(HASH + ": 'BIGINT'"),
                                IntStream.range(0, columns).mapToObj(index -> column(index) + ": 'VARCHAR'"))
                        .toList(),
                item -> item);
        // A character takes up to three bytes.
        long limit = Math.max(1 << 20, 3 * longestLine);
        return Optional.ofNullable(files.get(partition))
                .map(file -> SqlWithFiles.fileList(List.of(InputFile.immutable(file)))
                        .map(list -> "read_json(" + list + ", format = 'newline_delimited', records = true, columns = {"
                                + types + "}, hive_partitioning = false, maximum_object_size = " + limit + ")"));
    }

    @Override
    public void close() {
        LocalFiles.tryDeleteTree(folder);
    }
}
