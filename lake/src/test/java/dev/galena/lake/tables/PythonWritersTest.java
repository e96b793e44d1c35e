package dev.galena.lake.tables;

import static dev.galena.lake.tables.SparkTableContract.BY_DAY;
import static dev.galena.lake.testing.Python.DELTALAKE;
import static dev.galena.lake.testing.Python.PYICEBERG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lake.testing.DeltalakeOrders;
import dev.galena.lake.testing.Order;
import dev.galena.lake.testing.OrdersTable;
import dev.galena.lake.testing.Python;
import dev.galena.lake.testing.S3Server;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that pyiceberg and deltalake write and read. */
@Tag("sources")
class PythonWritersTest {
    private static final String SCAN = "table.scan().to_arrow()";
    /** Columns that both writers can store, and partition by. */
    private static final String COLUMNS = """
            columns = {
                'id': pa.array([1, 2, 3], pa.int32()),
                'flag': [True, False, None],
                'big': [2**63 - 1, -2**63, None],
                'price': pa.array([Decimal('1234567.80'), Decimal('0.01'), None], pa.decimal128(9, 2)),
                'dt': [date(2024, 2, 29), date(1969, 12, 31), None],
                'zoned': pa.array([datetime(2024, 3, 10, 6, 59, 59, 999999), datetime(1970, 1, 1), None],
                                  pa.timestamp('us', 'UTC')),
                'wall': [datetime(2024, 3, 10, 2, 30, 0, 1), datetime(1900, 1, 1), None],
                'text': ['a b/c=d%%20e+f:杭州', "it's [1]*?", None],
            }
            partitions = list(columns)[1:]
            columns |= {
                'd': [float('nan'), 0.5, None],
                'f': pa.array([0.1, float('inf'), None], pa.float32()),
                'bytes': [b'\\x00\\xff', b'', None],
                'point': [{'x': 1, 'tags': ['a', None]}, {'x': None, 'tags': []}, None],
            }
            """;

    private static final String[] FILTERS = {
        "d > 1", "price = 0.01", "text = 'a b/c=d%20e+f:杭州'", "zoned > '2024-03-10 01:59:59.9995'", "dt IS NULL"
    };

    private ReadProject read;

    @BeforeEach
    void open(@TempDir Path folder) {
        read = new ReadProject(folder);
    }

    @AfterEach
    void close() {
        read.close();
    }

    /** Opens an SQLite catalog in Python, and returns the model's lines for it. */
    private String sqliteCatalog(String warehouse, String properties) {
        Path file = read.project.path("catalog.db");
        PYICEBERG.run("""
                catalog = load_catalog('lake', uri='sqlite:///%s', warehouse='%s', **%s)
                catalog.create_namespace('db')
                """, file, warehouse, properties);
        return "connections: {lake: {iceberg: {type: jdbc, uri: 'jdbc:sqlite:%s', warehouse: '%s'}}}\n"
                .formatted(file, warehouse);
    }

    private String localCatalog() {
        return sqliteCatalog("file://" + read.project.path("lake"), "{}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[]", "partitions"})
    void pyicebergsTypesKeepTheirValues(String partitionedBy) {
        read.model("{connection: lake, table: db.t}", localCatalog());
        PYICEBERG.run(COLUMNS + """
                rows = pa.table(columns | {
                    'clock': [time(23, 59, 59, 999999), time(0), None],
                    'fixed': pa.array([b'ab', b'\\x00\\x00', None], pa.binary(2)),
                    'key': pa.array([uuid.UUID(int=2**127 + 1).bytes, uuid.UUID(int=2).bytes, None], pa.uuid())})
                table = catalog.create_table('db.t', rows.schema)
                with table.update_spec() as spec:
                    for name in %s:
                        spec.add_identity(name)
                table.append(rows)
                """, partitionedBy);

        read.assertAsIn(PYICEBERG, SCAN);
        read.assertFilters(FILTERS);
        read.assertFilters("key > UUID '80000000-0000-0000-0000-000000000000'", "clock > TIME '23:00:00'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[]", "partitions"})
    void deltalakesTypesKeepTheirValues(String partitionedBy) {
        DELTALAKE.run(COLUMNS + """
                columns |= {'tiny': pa.array([-128, 127, None], pa.int8())}
                write_deltalake('%1$s', pa.table(columns), partition_by=%2$s)
                columns |= {'added': ['x', 'y', None]}
                write_deltalake('%1$s', pa.table(columns), mode='append', schema_mode='merge')
                """, read.table(), partitionedBy);

        read.assertAsIn(DELTALAKE, "DeltaTable('" + read.table() + "').to_pyarrow_table()");
        read.assertFilters(FILTERS);
    }

    /** Spark writes a whole double as 1.0, and deltalake as 1, even when it removes a file of Spark's. */
    @ParameterizedTest
    @ValueSource(strings = {"", "table.optimize.compact()"})
    void anUpdateIsFoundThoughItSpellsThePartitionOtherwise(String before) {
        read.model(ReadProject.cube("dt", "", "t.amount"));
        String rows = "DeltaTable('" + read.table() + "').to_pyarrow_table()";
        DELTALAKE.run("""
                rows = %2$s.append_column('rate', pa.array([1.0] * 3))
                for version in range(2):
                    write_deltalake('%1$s', rows, mode='append', partition_by=['rate'])
                    with open('%1$s/_delta_log/%%020d.json' %% version, 'r+') as commit:
                        text = commit.read()
                        assert '"rate":"1"' in text
                        commit.seek(0)
                        commit.write(text.replace('"rate":"1"', '"rate":"1.0"'))
                """, read.table(), Python.orders(Order.ofDay(1, 3)));
        assertBuilds(DELTALAKE, rows, 1);

        DELTALAKE.run("""
                table = DeltaTable('%s')
                %s
                table.update({'amount': 'amount + 1'})
                """, read.table(), before);

        assertBuilds(DELTALAKE, rows, 1);
    }

    @Test
    void aCubeFollowsPyicebergThroughTheJdbcCatalog() {
        read.model("{connection: lake, table: db.t}", localCatalog() + ReadProject.cube("dt", "", "t.amount"));

        followPyiceberg();
    }

    @Test
    void aFolderOfACatalogDoesNotSayWhichMetadataIsCurrent() {
        localCatalog();
        String metadata = PYICEBERG.run("""
                table = catalog.create_table('db.t', ORDERS, location='%s')
                table.append(%s)
                answer = table.metadata_location
                """, read.table(), Python.orders(Order.ofDay(1, 3)));

        read.assertRefused("Iceberg", "metadata.json", "connection");

        read.model("{path: '" + metadata + "'}", "");
        read.assertAsIn(PYICEBERG, SCAN);
    }

    @Test
    void bothFormatsAreFollowedOnS3() throws IOException {
        try (S3Server server = new S3Server(read.project.path("server"))) {
            String rest = server.settings() + ReadProject.cube("dt", "", "t.amount");
            String catalog = sqliteCatalog("s3://" + S3Server.BUCKET + "/iceberg", """
                    {'s3.endpoint': '%s', 's3.region': '%s', 's3.access-key-id': '%s', 's3.secret-access-key': '%s'}\
                    """.formatted(
                            server.endpoint(), S3Server.REGION, S3Server.ACCESS, S3Server.SECRET));
            read.model("{connection: lake, table: db.t}", catalog + rest);
            followPyiceberg();

            read.model("{path: '" + PYICEBERG.run("answer = table.metadata_location") + "'}", server.settings());
            read.project.delete("warehouse");
            read.assertAsIn(PYICEBERG, SCAN);

            String location = "s3://" + S3Server.BUCKET + "/delta";
            read.model("{path: '" + location + "'}", rest);
            followDeltalake(
                    location, """
                    {'endpoint_url': '%s', 'region': '%s', 'access_key_id': '%s', 'secret_access_key': '%s',\
                     'allow_http': 'true'}\
                    """.formatted(server.endpoint(), S3Server.REGION, S3Server.ACCESS, S3Server.SECRET));
        }
    }

    private void followPyiceberg() {
        PYICEBERG.run("""
                table = catalog.create_table('db.t', ORDERS)
                table.update_spec().add_identity('dt').commit()
                table.append(%s)
                table.append(%s)
                earlier = table.current_snapshot().snapshot_id
                """, Python.orders(Order.ofDay(1, 10)), Python.orders(Order.ofDay(2, 10)));
        assertBuilds(PYICEBERG, SCAN, 1, 2);

        PYICEBERG.run("table.delete('id = 1001')");
        assertBuilds(PYICEBERG, SCAN, 1);

        List<Order> changed = List.of(new Order(2001, 2, 1, 500), new Order(1, 3, 1, 1));
        PYICEBERG.run("table.upsert(%s, join_cols=['id'])", Python.orders(changed));
        assertBuilds(PYICEBERG, SCAN, 2, 3);

        PYICEBERG.run("table.update_schema().rename_column('shop', 'store').add_column('note', StringType()).commit()");
        assertBuilds(PYICEBERG, SCAN);

        PYICEBERG.run("table.manage_snapshots().rollback_to_snapshot(earlier).commit()");
        assertBuilds(PYICEBERG, SCAN, 1, 2);

        PYICEBERG.run("table.maintenance.expire_snapshots().older_than(datetime(2200, 1, 1)).commit()");
        assertBuilds(PYICEBERG, SCAN);
    }

    private void followDeltalake(String location, String options) {
        OrdersTable table = new DeltalakeOrders(location, options);
        String rows = "DeltaTable('%s', storage_options=%s).to_pyarrow_table()".formatted(location, options);
        table.append(Order.ofDay(1, 10));
        table.append(Order.ofDay(2, 10));
        assertBuilds(DELTALAKE, rows, 1, 2);

        table.delete(Set.of(2001L));
        assertBuilds(DELTALAKE, rows, 2);

        table.compact();
        assertBuilds(DELTALAKE, rows);

        table.expire();
        table.append(Order.ofDay(3, 10));
        assertBuilds(DELTALAKE, rows, 3);
    }

    private void assertBuilds(Python python, String rows, Integer... days) {
        assertThat(read.sync()).containsExactly(days);
        read.assertAsIn(python, rows);
        read.project.assertQuery(Route.CUBE, BY_DAY);
    }
}
