package dev.galena.lake.tables;

import dev.galena.lake.testing.Order;
import dev.galena.lake.testing.Spark;
import dev.galena.lake.testing.SparkOrders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparkDeltaTest extends SparkTableContract {
    private static final String VECTORS = "'delta.enableDeletionVectors' = 'true'";

    @Override
    String format() {
        return "delta";
    }

    @Override
    String nameOf(Path folder) {
        return Spark.delta(folder);
    }

    @Override
    String evolvable() {
        return "TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableTypeWidening' = 'true')";
    }

    @Test
    void columnsMayBeMappedById() {
        create(
                "id INT, `the note` STRING, point STRUCT<x: INT, y: INT>, amount INT, day DATE",
                "PARTITIONED BY (day) TBLPROPERTIES ('delta.columnMapping.mode' = 'id')");
        insert("1, 'one', struct(1, 2), 10, DATE '2024-01-01'");
        alter(
                "RENAME COLUMN day TO dt",
                "RENAME COLUMN point.x TO east",
                "DROP COLUMN amount",
                "ADD COLUMN amount INT");
        insert("2, 'two', struct(3, 4), DATE '2024-01-02', 20");
        read.model(ReadProject.cube("dt", "", "t.amount"));

        assertBuilds(1, 2);
        read.assertFilters("dt = DATE '2024-01-01'", "point.east = 3", "amount IS NULL");
    }

    @Test
    void aConvertedFolderMayGainColumnMapping() {
        read.project
                .write("lake/t/dt=2024-01-01/a b%.parquet", "SELECT 10 AS amount, 1 AS ID, 'one' AS note")
                .write("lake/t/dt=2024-01-02/b.parquet", "SELECT 2 AS id, 20 AS amount");
        Spark.sql("CONVERT TO DELTA parquet.`" + read.table() + "` NO STATISTICS PARTITIONED BY (dt DATE)");
        read.model(ReadProject.cube("dt", "", "t.amount"));
        assertBuilds(1, 2);

        alter("SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')", "RENAME COLUMN note TO remark");
        assertBuilds();
    }

    @Test
    void typesWidenBeyondWhatIcebergAllows() {
        create(
                "id INT, tiny TINYINT, small SMALLINT, whole INT, price DECIMAL(5,2), day DATE",
                "TBLPROPERTIES ('delta.enableTypeWidening' = 'true', 'delta.feature.timestampNtz' = 'supported')");
        insert("1, -128, 32767, 7, 1.25, DATE '2024-03-10'");
        assertSame();

        alter(
                "ALTER COLUMN tiny TYPE DOUBLE",
                "ALTER COLUMN whole TYPE DECIMAL(12,2)",
                "ALTER COLUMN price TYPE DECIMAL(9,4)",
                "ALTER COLUMN day TYPE TIMESTAMP_NTZ");
        insert("2, 0.5, 1, 0.25, 1.2549, TIMESTAMP_NTZ '2024-03-10 02:30:00'");

        assertSame();
        read.assertFilters("price = 1.2549", "day = TIMESTAMP '2024-03-10 00:00:00'", "tiny < 0");
    }

    @Test
    void deletionVectorsAddUpAndArePurged() {
        create(
                "id INT, dt DATE, amount INT",
                "TBLPROPERTIES (" + VECTORS + ", 'delta.enableChangeDataFeed' = 'true',"
                        + " 'delta.enableRowTracking' = 'true', 'delta.enableInCommitTimestamps' = 'true')");
        read.model(ReadProject.cube("dt", "", "t.amount"));
        Spark.sql(
                "INSERT INTO " + table + " SELECT id, DATE '2024-01-01' + CAST(id / 1000 AS INT), id FROM range(3000)");
        assertBuilds(1, 2, 3);

        Spark.sql("DELETE FROM " + table + " WHERE id % 7 = 3 AND id < 2000");
        assertBuilds(1, 2);

        // The file's new vector holds the earlier rows too.
        Spark.sql("UPDATE " + table + " SET amount = 0 WHERE id = 2999");
        assertBuilds(3);

        Spark.sql("REORG TABLE " + table + " APPLY (PURGE)");
        assertBuilds();
    }

    @Test
    void aShallowCloneReadsAnotherTablesFiles() {
        SparkOrders original = SparkOrders.delta(read.project.path("the original"), "TBLPROPERTIES (" + VECTORS + ")");
        original.append(Order.ofDay(1, 10));
        original.delete(Set.of(1003L));
        Spark.sql("CREATE TABLE " + table + " SHALLOW CLONE " + original.name());
        insert("1, DATE '2024-01-02', 1, 1");
        read.model(ReadProject.cube("dt", "", "t.amount"));

        assertBuilds(1, 2);
    }

    @Test
    void defaultsAndClusteringConcernOnlyWriters() {
        create(
                "id INT, dt DATE, amount INT DEFAULT 7",
                "CLUSTER BY (dt) TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')");
        read.model(ReadProject.cube("dt", "", "t.amount"));
        insert("1, DATE '2024-01-01', DEFAULT");
        alter("ADD COLUMN note STRING", "ALTER COLUMN note SET DEFAULT 'none'");
        insert("2, DATE '2024-01-02', NULL, DEFAULT");
        assertBuilds(1, 2);

        Spark.sql("OPTIMIZE " + table);
        assertBuilds();
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "v2"})
    void aCheckpointStandsForTheLogBeforeIt(String policy) throws IOException {
        create(
                "id INT, amount INT, dt DATE",
                "PARTITIONED BY (dt) TBLPROPERTIES (" + VECTORS + ", 'delta.checkpointInterval' = '3',"
                        + " 'delta.checkpointPolicy' = '" + policy + "')");
        read.model(ReadProject.cube("dt", "", "t.amount"));
        insert("1, 10, DATE '2024-01-01'", "2, 20, DATE '2024-01-01'", "3, 30, DATE '2024-01-02'");
        assertBuilds(1, 2);

        Spark.sql("DELETE FROM " + table + " WHERE id = 1");
        // The checkpoint then has several parts, or several sidecar files.
        Spark.sql("SET spark.databricks.delta.checkpoint.partSize=2");
        insert("4, 40, DATE '2024-01-03'");
        Spark.sql("RESET spark.databricks.delta.checkpoint.partSize");
        insert("5, 50, DATE '2024-01-04'");
        try (Stream<Path> log = Files.list(read.table().resolve("_delta_log"))) {
            for (Path entry : log.toList()) {
                if (entry.getFileName().toString().matches("0{19}[012]\\..*")) {
                    Files.delete(entry);
                }
            }
        }

        assertBuilds(1, 3, 4);
        read.model(ReadProject.cube("dt", "", "t.amount"));
        read.project.delete("warehouse");
        assertBuilds(1, 2, 3, 4);
    }
}
