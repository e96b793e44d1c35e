package dev.galena.bench.data;

import static org.apache.iceberg.types.Types.NestedField.optional;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** An Iceberg table with default properties and a version-hint.text. */
public final class IcebergLakeTable implements LakeTable {
    private static final Schema SCHEMA = new Schema(
            optional(1, "dt", Types.DateType.get()),
            optional(2, "shop", Types.IntegerType.get()),
            optional(3, "amount", Types.LongType.get()));

    private final Table table;

    public IcebergLakeTable(Path folder) {
        PartitionSpec byDay = PartitionSpec.builderFor(SCHEMA).identity("dt").build();
        table = new HadoopTables(new Configuration()).create(SCHEMA, byDay, folder.toString());
    }

    @Override
    public void append(List<LakeFile> files) {
        AppendFiles commit = table.newAppend();
        for (LakeFile file : files) {
            long rows = file.rows();
            commit.appendFile(DataFiles.builder(table.spec())
                    .withPath(file.path().toString())
                    .withPartitionPath("dt=" + file.date())
                    .withFileSizeInBytes(file.bytes())
                    .withMetrics(new Metrics(
                            rows,
                            Map.of(),
                            Map.of(1, rows, 2, rows, 3, rows),
                            Map.of(1, 0L, 2, 0L, 3, 0L),
                            Map.of(),
                            bounds(file.date(), 0, 0),
                            bounds(file.date(), LakeFile.SHOPS - 1, LakeFile.DISTINCT_ROWS - 1)))
                    .build());
        }
        commit.commit();
    }

    private static Map<Integer, ByteBuffer> bounds(LocalDate date, int shop, long amount) {
        return Map.of(
                1, Conversions.toByteBuffer(Types.DateType.get(), (int) date.toEpochDay()),
                2, Conversions.toByteBuffer(Types.IntegerType.get(), shop),
                3, Conversions.toByteBuffer(Types.LongType.get(), amount));
    }
}
