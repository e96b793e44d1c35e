package dev.galena.source.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.engine.BoundSql;
import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableSchema;
import dev.galena.source.FileBatches;
import dev.galena.source.SourceFixture;
import dev.galena.source.Table;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ParquetTest extends SourceFixture {
    @Test
    void widensInsteadOfCastingToTheFirstFile() {
        parquet("data/a.parquet", "SELECT 1.25::DECIMAL(4,2) AS amount, 1 AS id");
        parquet("data/b.parquet", "SELECT 5000000000 AS ID, 1.2549::DECIMAL(6,4) AS Amount, 'x' AS note");
        model("t: {path: data}");
        assertThat(types(table())).containsExactly("amount DECIMAL(6,4)", "id BIGINT", "note VARCHAR");
        assertThat(rows()).containsExactly("1.2500|1|null", "1.2549|5000000000|x");
    }

    @Test
    void takesFileNamesLiterally() {
        parquet("data/a[1].parquet", "SELECT 1 AS id");
        parquet("data/a1.parquet", "SELECT 2 AS id");
        parquet("data/订单 it's*?.parquet", "SELECT 3 AS id");
        model("t: {path: data}");
        assertThat(rows()).containsExactly("1", "2", "3");
        model("t: {path: 'data/a[1].parquet'}");
        assertThat(rows()).containsExactly("1");
    }

    @Test
    void readsPartitionsAsDuckDbDoes() {
        parquet("data/z=1/dt=2024-01-01/b=007/f.parquet", "SELECT 1 AS id, 'own' AS dt, 2 AS last");
        parquet("data/z=-2/dt=2024-1-2/b=x/f.parquet", "SELECT 2 AS id, 'own' AS dt, 2 AS last");
        parquet(
                "data/z=3/dt=__HIVE_DEFAULT_PARTITION__/b=__HIVE_DEFAULT_PARTITION__/f.parquet",
                "SELECT 3 id, 'own' dt, 2 AS last");
        model("t: {path: data}");
        String plain = "FROM read_parquet(" + Sql.text(project + "/data/**/*.parquet") + ")";
        assertThat(types(table())).containsExactly("id INTEGER", "dt DATE", "last INTEGER", "b VARCHAR", "z BIGINT");
        assertThat(rows()).isEqualTo(rows(plain));
        assertThat(BoundSql.of(table().scan())).contains("hive_partitioning = true");
        assertThat(table().schema().columns())
                .extracting(TableSchema.Column::partition)
                .containsExactly(false, true, false, true, true);
    }

    @Test
    void unescapesPartitionValues() {
        parquet("data/city=a%2Fb+c/at=2024-01-01 10%3A00%3A00/f.parquet", "SELECT 1 AS file_index");
        parquet("data/City=%E6%9D%AD%/at=NULL/f.parquet", "SELECT 2 AS file_index");
        model("t: {path: data}");
        assertThat(types(table())).containsExactly("file_index INTEGER", "at TIMESTAMP", "City VARCHAR");
        assertThat(rows()).containsExactly("1|2024-01-01 10:00:00|a/b+c", "2|null|杭%");
    }

    @Test
    void takesPartitionNamesAsSparkDoes() {
        for (String value : List.of("null", "Null", "NULL", "x")) {
            parquet("data/_k=" + value + "/f.parquet", "SELECT " + Sql.text(value) + " AS id");
        }
        model("t: {path: data}");
        assertThat(rows()).containsExactly("NULL|null", "Null|Null", "null|null", "x|x");
        assertThat(rows(table().scan().map(scan -> "SELECT id FROM (" + scan + ") WHERE _k IS NULL")))
                .containsExactly("NULL");

        List.of("null", "Null", "x").forEach(value -> parquet("plain/k=" + value + "/f.parquet", "SELECT 1 AS id"));
        model("t: {path: plain}");
        assertThat(rows(table().scan().map(scan -> "SELECT count(k) FROM (" + scan + ")")))
                .containsExactly("3");

        List.of("%E8", "%E9").forEach(value -> parquet("latin/k=" + value + "/f.parquet", "SELECT 1 AS id"));
        model("t: {path: latin}");
        assertThat(rows()).containsExactly("1|è", "1|é");
    }

    @Test
    void ignoresFoldersAboveTheRoot() {
        parquet("dt=1999-01-01/data/k=1/f.parquet", "SELECT DATE '2024-01-01' AS dt");
        parquet("dt=1999-01-01/data/k=2/f.parquet", "SELECT DATE '2024-01-02' AS dt");
        model("t: {path: dt=1999-01-01/data}");
        assertThat(rows()).containsExactly("2024-01-01|1", "2024-01-02|2");
    }

    @Test
    void aFilterOnAPartitionSkipsFiles() {
        for (String root : List.of("plain", "x=1/nested")) {
            parquet(root + "/dt=2024-01-01/f.parquet", "SELECT 1 AS id");
            parquet(root + "/dt=2024-01-02/f.parquet", "SELECT 2 AS id");
            parquet(root + "/dt=2024-01-03/f.parquet", "SELECT 3 AS id");
            model("t: {path: " + root + ", computed: {twice: id * 2}}");
            SqlWithFiles scan = table().scan();
            write(root + "/dt=2024-01-03/f.parquet", "no longer Parquet");
            assertThat(rows(scan.map(sql -> "SELECT twice FROM (" + sql + ") WHERE dt = '2024-01-02'")))
                    .containsExactly("4");
        }
    }

    @Test
    void aFileOutsideThePartitionsUsesItsOwnColumn() {
        parquet("data/dt=2024-01-01/f.parquet", "SELECT 1 AS id");
        parquet("data/late.parquet", "SELECT 2 AS id, DATE '2024-01-02' AS dt");
        model("t: {path: data}");
        assertThat(rows()).containsExactly("1|2024-01-01", "2|2024-01-02");
        assertThat(table().schema().require("dt").partition()).isFalse();
        assertThat(counts(table(), days("dt"))).isEqualTo(Map.of(1, 1L, 2, 1L));
    }

    @Test
    void declaredTypesWin() {
        parquet("data/dt=20240101/f.parquet", "SELECT 1.5::DOUBLE AS amount, 7 AS id");
        parquet("data/dt=20240102/f.parquet", "SELECT 2.5::DOUBLE AS amount, 8 AS id");
        model("t: {path: data, columns: {DT: date, amount: 'decimal(10,2)', id: text}}");
        assertThat(rows()).containsExactly("1.50|7|2024-01-01", "2.50|8|2024-01-02");
        model("t: {path: data, columns: {amuont: DOUBLE}}");
        assertRefused(ErrorCode.INVALID_MODEL, "galena.yaml:2", "Did you mean \"amount\"");
        model("t: {path: data, columns: {amount: MONEYS}}");
        assertRefused(ErrorCode.INVALID_MODEL, "galena.yaml:2", "MONEYS");
        parquet("data/dt=soon/f.parquet", "SELECT 2.5::DOUBLE AS amount, 8 AS id");
        model("t: {path: data, columns: {dt: DATE}}");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/dt=soon/f.parquet", "not DATE");
    }

    @Test
    void readsWhatSparkAndHiveLeave() throws IOException {
        Path old = write("data/dt=2024-01-01/000000_0", "");
        try (Session session = engine.session()) {
            session.execute("COPY (SELECT 1 AS id, TIMESTAMP '2024-01-01 20:00:00.123456' AS ts) TO "
                    + Sql.text(old.toString()) + " (FORMAT parquet, write_timestamp_as_int96 true)");
        }
        assertThat(rows("SELECT type FROM parquet_schema(" + Sql.file(old) + ") WHERE name = 'ts'"))
                .containsExactly("INT96");
        write("data/dt=2024-01-01/.000000_0.crc", "crc");
        write("data/dt=2024-01-01/_SUCCESS", "");
        write("data/_temporary/0/dt=2024-01-02/000000_0", Arrays.copyOf(Files.readAllBytes(old), 20));
        model("t: {path: data, format: parquet}");
        assertThat(types(table())).containsExactly("id INTEGER", "ts TIMESTAMP", "dt DATE");
        assertThat(rows()).containsExactly("1|2024-01-01 20:00:00.123456|2024-01-01");

        parquet("data/dt=2024-01-02/000000_0", "SELECT 2 AS id, TIMESTAMPTZ '2024-01-02 20:00:00Z' AS ts");
        try (Engine eastern = new Engine(ZoneId.of("Asia/Shanghai"), 1L << 28, project.resolve("spill"))) {
            assertThat(FileBatches.query(
                            eastern,
                            table().scan().map(scan -> "SELECT CAST(ts AS VARCHAR) FROM (" + scan + ") ORDER BY id"),
                            row -> row.getString(1)))
                    .containsExactly("2024-01-02 04:00:00.123456+08", "2024-01-03 04:00:00+08");
        }
    }

    @Test
    void plainFoldersCanBeColumns() {
        parquet("data/2024/1/5/f.parquet", "SELECT 1 AS id");
        parquet("data/2024/01/06/batch/f.parquet", "SELECT 2 AS id");
        write("data/2024/1/5/_SUCCESS", "");
        String table = "t: {path: data, partitions: [y, m, d], columns: {m: INTEGER, d: INTEGER},"
                + " computed: {day: 'make_date(y, m, d)'}";
        model(table + "}");
        assertThat(rows()).containsExactly("1|5|1|2024|2024-01-05", "2|6|1|2024|2024-01-06");
        model(table + ", ready: _SUCCESS}");
        assertThat(rows()).containsExactly("1|5|1|2024|2024-01-05");
        model("t: {path: data, partitions: [dt]}");
        assertThat(rows()).containsExactly("1|2024", "2|2024");
    }

    @Test
    void refusesFilesThatAreNotWhole() throws IOException {
        byte[] whole = Files.readAllBytes(parquet("data/a.parquet", "FROM range(1000)"));
        model("t: {path: data}");
        for (int length : new int[] {4, whole.length - 1}) {
            write("data/b.parquet", Arrays.copyOf(whole, length));
            assertRefused(ErrorCode.SOURCE_UNREADABLE, "data/b.parquet", "not a whole Parquet file");
        }
    }

    @Test
    void namesTheFileWithADamagedPage() throws IOException {
        byte[] bytes = Files.readAllBytes(parquet("data/a.parquet", "SELECT range::VARCHAR AS id FROM range(5000)"));
        Arrays.fill(bytes, 4, 200, (byte) 0xff);
        write("data/b.parquet", bytes);
        model("t: {path: data}");
        assertThat(blame("max(id)")).hasMessageContaining("data/b.parquet");
        assertThat(blame("max(id)").code()).isEqualTo(ErrorCode.SOURCE_UNREADABLE);
    }

    @Test
    void namesTheFileWhoseValueDoesNotFit() {
        parquet("data/a.parquet", "SELECT 1::DOUBLE AS id");
        parquet("data/b.parquet", "SELECT 1.5::DOUBLE AS id");
        model("t: {path: data, columns: {id: BIGINT}}");
        assertThat(blame("sum(id)")).hasMessageContainingAll("data/b.parquet", "1.5", "\"id\"");
    }

    @Test
    void leavesAQuerysOwnFaultAlone() {
        parquet("data/a.parquet", "SELECT 'x' AS id");
        model("t: {path: data}");
        GalenaException fault = blame("CAST(id AS INTEGER)");
        assertThat(fault.code()).isEqualTo(ErrorCode.INVALID_VALUE);
        assertThat(source.table("t").explain(fault, source.table("t").files())).isSameAs(fault);
    }

    private GalenaException blame(String expression) {
        Table table = table();
        try {
            throw new AssertionError(
                    "Read " + rows(table.scan().map(scan -> "SELECT " + expression + " FROM (" + scan + ")")));
        } catch (GalenaException fault) {
            return table.explain(fault, table.files());
        }
    }
}
