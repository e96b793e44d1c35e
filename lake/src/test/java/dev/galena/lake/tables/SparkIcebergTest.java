package dev.galena.lake.tables;

import static dev.galena.lake.tables.OrdersWriter.MERGE_ON_READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lake.testing.Order;
import dev.galena.lake.testing.Spark;
import dev.galena.query.Route;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparkIcebergTest extends SparkTableContract {
    @Override
    String format() {
        return "iceberg";
    }

    @Override
    String nameOf(Path folder) {
        return Spark.iceberg(folder);
    }

    @Override
    String evolvable() {
        return "";
    }

    @Test
    void hiddenPartitioningMayEvolve() {
        create("id INT, at TIMESTAMP, city STRING, amount INT", "PARTITIONED BY (days(at), bucket(2, id))");
        read.model(ReadProject.cube("at", "t.city", "t.amount"));
        String byDay = "SELECT CAST(\"at\" AS DATE) AS day, city, sum(amount) AS total FROM t GROUP BY ALL";
        // One day in UTC, and two in New York.
        insert("1, TIMESTAMP '2024-01-02 01:00:00', 'Oslo', 1", "3, TIMESTAMP '2024-01-02 23:00:00', 'Oslo', 2");
        assertThat(read.sync()).containsExactly(1, 2);

        alter("REPLACE PARTITION FIELD at_day WITH hours(at)", "ADD PARTITION FIELD truncate(2, city)");
        assertThat(read.sync()).isEmpty();
        insert("4, TIMESTAMP '2024-01-04 04:30:00', 'Bergen', 4", "5, NULL, NULL, 8");
        alter("DROP PARTITION FIELD at_hour", "ADD PARTITION FIELD months(at)", "ADD PARTITION FIELD city");
        insert("6, TIMESTAMP '2024-02-01 02:00:00', 'Oslo', 16");
        assertThat(read.sync()).containsExactly(Order.UNDATED, 3, 31);
        assertSame();
        read.project.assertQuery(Route.CUBE, byDay);
        read.assertFilters(
                "city = 'Bergen'", "\"at\" < '2024-01-02'", "\"at\" >= '2024-01-31' AND \"at\" < '2024-02-01'");

        Spark.call("rewrite_data_files", table, "options => map('rewrite-all', 'true')");
        Spark.call("rewrite_manifests", table);
        assertThat(read.sync()).isEmpty();
        assertSame();
        read.project.assertQuery(Route.CUBE, byDay);
    }

    @Test
    void equalityDeletesTakeOnlyEarlierRowsOfTheirPartition() {
        create("id INT, dt DATE, city STRING, amount INT", "");
        read.model(ReadProject.cube("dt", "", "t.amount"));
        alter("ADD PARTITION FIELD dt");
        Spark.sql("INSERT INTO " + table + " SELECT id % 10, DATE '2024-01-01' + CAST(id / 10 AS INT),"
                + " CASE WHEN id % 10 > 1 THEN 'c' || id % 10 END, id FROM range(30)");
        assertBuilds(1, 2, 3);

        deleteByEquality("SELECT 5 AS id, DATE '2024-01-02' AS dt");
        assertBuilds(2);

        // NULL equals NULL here. Without the partition's column, a delete holds for every partition.
        deleteByEquality("SELECT 0 AS id, CAST(NULL AS STRING) AS city");
        assertBuilds(1, 2, 3);

        insert("5, DATE '2024-01-02', 'c5', 100", "0, DATE '2024-01-03', NULL, 200");
        assertBuilds(2, 3);

        // Only the appended row has this city, and the key's columns then change.
        insert("11, DATE '2024-01-01', 'late', 300");
        assertBuilds(1);
        deleteByEquality("SELECT 'late' AS city");
        alter("RENAME COLUMN city TO town", "ALTER COLUMN id TYPE BIGINT");
        assertBuilds(1);
        alter("DROP COLUMN town");
        assertBuilds();
        assertThat(read.project.query("SELECT * FROM t").rows()).hasSize(28);
    }

    private void deleteByEquality(String keys) {
        Spark.sql("DELETE BY EQUALITY FROM " + table + " " + keys);
    }

    @Test
    void positionDeletesSurviveTheirRewriteAndAnUpgradeToVectors() {
        create(
                "id INT, dt DATE, amount INT",
                "TBLPROPERTIES ('write.delete.granularity' = 'partition', 'write.parquet.row-group-size-bytes' = '4096',"
                        + " 'write.metadata.compression-codec' = 'gzip', " + MERGE_ON_READ + ")");
        read.model(ReadProject.cube("dt", "", "t.amount"));
        for (String day : List.of("01", "02", "03")) {
            Spark.sql("INSERT INTO " + table + " SELECT id, DATE '2024-01-" + day + "', id * 7 FROM range(3000)");
        }
        assertBuilds(1, 2, 3);

        Spark.sql("DELETE FROM " + table + " WHERE id % 7 = 3 AND dt < '2024-01-03'");
        Spark.sql("DELETE FROM " + table + " WHERE id = 2999 AND dt = '2024-01-01'");
        assertBuilds(1, 2);
        read.assertFilters("id > 2900");

        Spark.call("rewrite_position_delete_files", table, "options => map('rewrite-all', 'true')");
        assertBuilds();

        alter("SET TBLPROPERTIES ('format-version' = '3')");
        Spark.sql("UPDATE " + table + " SET amount = 0 WHERE id = 5 AND dt = '2024-01-02'");
        assertBuilds(2);
    }

    @Test
    void importedFilesAreReadByTheNameMapping() {
        read.project
                .write("old/dt=2024-01-01/a.parquet", "SELECT 10 AS amount, 1 AS id, {'x': 1, 'y': 2} AS point")
                .write("old/dt=2024-01-02/b.parquet", "SELECT 2 AS id, 20 AS amount, 'unknown' AS other");
        create("id INT, amount INT, point STRUCT<x: INT, y: INT>, dt DATE", "PARTITIONED BY (dt)");
        read.model(ReadProject.cube("dt", "", "t.amount"));
        Spark.call("add_files", table, "source_table => '`parquet`.`" + read.project.path("old") + "`'");
        assertBuilds(1, 2);

        alter("RENAME COLUMN id TO number", "RENAME COLUMN point.x TO east");
        insert("3, 30, struct(3, 4), DATE '2024-01-02'");
        assertBuilds(2);
    }

    @Test
    void olderFilesGetAColumnsInitialDefault() {
        create("id INT, dt DATE, point STRUCT<x: INT>", "TBLPROPERTIES ('format-version' = '3')");
        insert("1, DATE '2024-01-01', struct(1)");
        // Spark reads defaults, but cannot set them.
        Table iceberg = new HadoopTables(new Configuration()).load(read.table().toString());
        iceberg.updateSchema()
                .addColumn("amount", Types.IntegerType.get(), Literal.of(7))
                .addColumn("note", Types.StringType.get(), Literal.of("it's"))
                .addColumn("price", Types.DecimalType.of(9, 2), Literal.of(new BigDecimal("1.50")))
                .addColumn("since", Types.TimestampType.withZone(), Literal.of(1_704_067_200_000_001L))
                .addColumn("point", "y", Types.IntegerType.get(), Literal.of(9))
                .commit();
        iceberg.updateSchema().updateColumnDefault("amount", Literal.of(8)).commit();
        insert("2, DATE '2024-01-02', struct(2, NULL), NULL, NULL, NULL, NULL");
        read.model(ReadProject.cube("dt", "", "t.amount"));

        assertBuilds(1, 2);
        read.assertFilters("amount = 7", "amount IS NULL", "point.y = 9");
    }

    @Test
    void onlyTheMainBranchCounts() {
        create(
                "id INT, dt DATE, amount INT",
                "TBLPROPERTIES ('format-version' = '1', 'write.metadata.metrics.default' = 'none')");
        read.model(ReadProject.cube("dt", "", "t.amount"));
        insert("1, DATE '2024-01-01', 10");
        assertBuilds(1);

        alter("CREATE BRANCH audit");
        Spark.sql("INSERT INTO " + table + ".branch_audit VALUES (2, DATE '2024-01-02', 20)");
        assertBuilds();

        Spark.call("fast_forward", table, "branch => 'main'", "to => 'audit'");
        assertBuilds(2);
    }

    @Test
    void aMetadataFileIsThatVersionForGood() {
        create("id INT", "");
        insert("1");
        read.model("{path: lake/t/metadata/v2.metadata.json}", "");
        assertSame();

        insert("2");

        read.project.assertQuery(Route.SOURCE, "SELECT id FROM t");
    }

    @ParameterizedTest
    @ValueSource(strings = {"orc", "avro"})
    void otherFileFormatsAreRefusedByName(String fileFormat) {
        create("id INT", "");
        insert("1");
        assertSame();
        alter("SET TBLPROPERTIES ('write.format.default' = '" + fileFormat + "')");
        insert("2");

        read.assertRefused(fileFormat, "Parquet");
    }

    @Test
    void deleteFilesInAvroAreRefusedByName() {
        create("id INT", "TBLPROPERTIES ('write.delete.format.default' = 'avro', " + MERGE_ON_READ + ")");
        insert("1", "2");
        Spark.sql("DELETE FROM " + table + " WHERE id = 1");

        read.assertRefused("avro");
    }
}
