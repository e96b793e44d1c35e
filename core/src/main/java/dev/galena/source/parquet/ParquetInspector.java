package dev.galena.source.parquet;

import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.model.TableDefinition;
import dev.galena.source.FileBatches;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.file.FileLayout;
import dev.galena.source.file.FileMetadata;
import dev.galena.source.file.ValueNotation;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.SqlType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads Parquet files' columns and row counts from their footers. */
final class ParquetInspector {
    /** The advice for a complete file that DuckDB fails on. */
    static final String ADVICE_ON_DAMAGE =
            "It is damaged, or uses a part of Parquet that DuckDB cannot read: write it anew"
                    + " without that part, or move it away.";

    private static final SqlType UNTYPED = new SqlType("\"NULL\"");
    private static final int MAGIC_BYTES = 4;

    /** What decides a file's layout. */
    private record LayoutKey(String schema, Optional<LegacyCalendarColumns> legacy, boolean miscounted) {}

    private record Footer(Path path, String schema, long statedRows, long rows) {}

    private final Engine engine;
    private final ZoneId zone;
    private final Map<LayoutKey, FileLayout> layouts = new HashMap<>();
    private final Map<SourceFile, FileMetadata> metadata = new HashMap<>();

    private ParquetInspector(Engine engine, ZoneId zone) {
        this.engine = engine;
        this.zone = zone;
    }

    /** The zone is assumed for files whose writer did not record its own. */
    static Map<SourceFile, FileMetadata> inspect(Engine engine, ZoneId zone, List<SourceFile> files) {
        ParquetInspector inspector = new ParquetInspector(engine, zone);
        FileBatches.run(files, inspector::inspect, (file, fault) -> {
            requireFooter(file.location(), file.local());
            throw SourceErrors.unreadable(file.location(), fault, ADVICE_ON_DAMAGE);
        });
        return inspector.metadata;
    }

    /** Fails unless a file ends with the magic bytes of a complete, unencrypted Parquet file. */
    static void requireFooter(String location, Path path) {
        String magic = trailingMagic(location, path);
        if (magic.equals("PARE")) {
            throw SourceErrors.unreadable(location, "it is encrypted. Write it anew without encryption.");
        }
        if (!magic.equals("PAR1")) {
            throw SourceErrors.unreadable(
                    location,
                    "it is not a whole Parquet file, since it lacks the footer. Wait until it is written,"
                            + " replace it, or move it away.");
        }
    }

    private static String trailingMagic(String location, Path path) {
        try (SeekableByteChannel input = Files.newByteChannel(path)) {
            // The magic bytes also start a file, so one that was only just begun ends with them.
            if (input.size() <= 2 * MAGIC_BYTES) {
                return "";
            }
            ByteBuffer magic = ByteBuffer.allocate(MAGIC_BYTES);
            input.position(input.size() - MAGIC_BYTES).read(magic);
            return new String(magic.array(), StandardCharsets.ISO_8859_1);
        } catch (IOException fault) {
            throw SourceErrors.unreadable(location, fault);
        }
    }

    private void inspect(List<SourceFile> files) {

        Map<Path, Footer> footers = new HashMap<>();
        // The count for the whole file can be wrong. Readers go by those of the row groups.
        FileBatches.query(
                        engine,
                        SourceFile.sqlList(files)
                                .map(paths ->
                                        "SELECT file_name, columns, num_rows, coalesce(counted, 0) FROM parquet_file_metadata("
                                                + paths
                                                + ") JOIN (SELECT file_name, CAST(list((name, type, duckdb_type, num_children) ORDER BY"
                                                + " column_id) AS VARCHAR) AS columns FROM parquet_schema(" + paths
                                                + ") GROUP BY file_name) USING (file_name) LEFT JOIN (SELECT file_name,"
                                                + " CAST(sum(row_group_num_rows) AS BIGINT) AS counted FROM parquet_metadata("
                                                + paths
                                                + ") WHERE column_id = 0 GROUP BY file_name) USING (file_name)"),
                        row -> new Footer(Path.of(row.getString(1)), row.getString(2), row.getLong(3), row.getLong(4)))
                .forEach(footer -> footers.put(footer.path(), footer));
        Map<Path, LegacyCalendarColumns> legacy = LegacyCalendarColumns.find(engine, files, zone);
        for (SourceFile file : files) {
            Footer footer = footers.get(file.local());
            if (footer == null) {
                throw new GalenaException(ErrorCode.SOURCE_UNREADABLE, "DuckDB finds no footer under this name");
            }
            LayoutKey layoutKey = new LayoutKey(
                    footer.schema(),
                    Optional.ofNullable(legacy.get(file.local())),
                    footer.rows() != footer.statedRows());
            metadata.put(
                    file,
                    new FileMetadata(layouts.computeIfAbsent(layoutKey, key -> describe(file, key)), footer.rows()));
        }
    }

    private FileLayout describe(SourceFile file, LayoutKey layoutKey) {
        try (Session session = engine.session()) {
            String path = session.declare(SourceFile.sqlList(List.of(file)));
            List<String> int96 = session.list(
                    "SELECT name FROM parquet_schema(" + path + ") WHERE type = 'INT96'", row -> row.getString(1));
            List<Field> fields = session.describe("FROM read_parquet(" + path + ", hive_partitioning = false)");
            Map<Integer, String> decodings = layoutKey
                    .legacy()
                    .map(legacy -> legacy.decodings(session, fields))
                    .orElse(Map.of());
            List<FileLayout.Column> columns = new ArrayList<>();
            for (Field field : fields) {
                columns.add(new FileLayout.Column(
                        field.name(),
                        Optional.of(field.type()).filter(type -> !type.equals(UNTYPED)),
                        int96.contains(field.name()) && field.type().equals(SqlType.TIMESTAMP)
                                ? ValueNotation.UTC_CLOCK
                                : ValueNotation.PLAIN,
                        Optional.ofNullable(decodings.get(columns.size()))));
            }
            return new FileLayout(TableDefinition.Format.PARQUET, "", List.copyOf(columns))
                    .withRevision(layoutKey.miscounted() ? 1 : 0);
        }
    }
}
