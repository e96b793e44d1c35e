package dev.galena.model.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.model.LocatedText;
import dev.galena.model.Model;
import dev.galena.model.TableDefinition.DatabaseTable;
import dev.galena.model.TableDefinition.FileBased;
import dev.galena.model.TableDefinition.IcebergTable;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectionReaderTest {
    private static final String SECRET = "s3$cr&t \\1";
    private static final Map<String, String> VARIABLES = Map.of(
            "READER_SECRET", SECRET,
            "READER_FOLDER", "sales",
            "READER_EMPTY", "",
            "READER_URL", "jdbc:mysql://db/erp?password=a%2Fb");

    @BeforeAll
    static void setVariables() {
        VARIABLES.forEach(System::setProperty);
    }

    @AfterAll
    static void clearVariables() {
        VARIABLES.keySet().forEach(System::clearProperty);
    }

    private static Model read(String yaml) {
        return ModelReader.parse(Path.of("/project"), yaml);
    }

    @Test
    void readsBothKindsAndShowsNoSecret() {
        Model model = read("""
                connections:
                  lake: {iceberg: {type: rest, token-refresh-enabled: false, credential: "me:${READER_SECRET}"}}
                  erp: {jdbc: "jdbc:postgresql://db/${READER_FOLDER}", user: reader, password: "${READER_SECRET}"}
                  shop: {jdbc: "${READER_URL}"}
                tables:
                  events: {connection: LAKE, table: web.events}
                  payments: {connection: erp, table: public.payments, key: id, updated_at: changed_at}
                  shops: {connection: shop, table: shops}
                """);
        IcebergTable events = (IcebergTable) model.tables().get(0).origin();
        DatabaseTable payments = (DatabaseTable) model.tables().get(1).origin();
        DatabaseTable shops = (DatabaseTable) model.tables().get(2).origin();

        assertThat(events.table()).isEqualTo("web.events");
        assertThat(events.connection().properties())
                .isEqualTo(Map.of("type", "rest", "token-refresh-enabled", "false", "credential", "me:" + SECRET));
        assertThat(payments.connection().url()).isEqualTo("jdbc:postgresql://db/sales");
        assertThat(payments.connection().password()).contains(SECRET);
        assertThat(payments.changeColumns().orElseThrow().key())
                .map(LocatedText::value)
                .containsExactly("id");
        assertThat(model.toString()).doesNotContain(SECRET, "a%2Fb");
        assertThat(events.connection().redact("bad " + SECRET + " for rest")).isEqualTo("bad *** for rest");
        assertThat(payments.connection().redact("p=s3%24cr%26t+%5C1")).isEqualTo("p=***");
        assertThat(shops.connection().redact("a%2Fb is a/b")).isEqualTo("*** is ***");
    }

    @Test
    void fillsInPaths() {
        Model model = read("""
                warehouse: /data/${READER_FOLDER}
                remote: {segments: "s3a://bucket/${READER_FOLDER}"}
                tables:
                  t: {path: "${READER_FOLDER}/$${READER_FOLDER}/$x"}
                """);
        assertThat(model.warehouse()).isEqualTo(Path.of("/data/sales"));
        assertThat(model.cluster().segments()).contains("s3a://bucket/sales");
        assertThat(((FileBased) model.tables().get(0).origin()).files().path().value())
                .isEqualTo("sales/${READER_FOLDER}/$x");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {jdbc: "jdbc:h2:x", password: hunter2}               | {path: x} | write "${NAME}" in its place
            {jdbc: "jdbc:h2:x", password: "$${hunter2}"}         | {path: x} | write "${NAME}" in its place
            {jdbc: "jdbc:mysql://db/x?user=a&password=hunter2"}  | {path: x} | The credential in "jdbc"
            {jdbc: "jdbc:mysql://a:hunter2@db/x"}                | {path: x} | The credential in "jdbc"
            {jdbc: "jdbc:oracle:thin:a/hunter2@db"}              | {path: x} | The credential in "jdbc"
            {iceberg: {token: hunter2}}                          | {path: x} | The credential in "token"
            {iceberg: {s3.secret-access-key: hunter2}}           | {path: x} | The credential in "s3.secret
            {iceberg: {header.Authorization: Bearer hunter2}}    | {path: x} | The credential in "header.
            "jdbc:mysql://a:hunter2@db/x"                        | {path: x} | "c" must be a map
            {jdbc: "postgres://db/hunter2"}                      | {path: x} | must be a JDBC URL
            {jdbc: "jdbc:h2:x", password: "${READER_MISSING}"}   | {path: x} | :1: The environment variable READER_MISSING is not set
            {user: a}                                            | {path: x} | "c" needs "jdbc" or "iceberg"
            {iceberg: {type: rest}, user: a}                     | {path: x} | Its properties go under "iceberg"
            {jdbc: "jdbc:h2:x"} | {path: "${READER_MISSING}"}                | :2: The environment variable READER_MISSING
            {jdbc: "jdbc:h2:x"} | {path: "${READER_EMPTY}"}                  | Give its variable a value
            {jdbc: "jdbc:h2:x"} | {path: ${READER_FOLDER}}                   | Put a value that holds ${NAME} in quotes
            {jdbc: "jdbc:h2:x"} | {connection: d, table: t}                  | There is no "d" under "connections"
            {jdbc: "jdbc:h2:x"} | {connection: c}                            | needs "table"
            {jdbc: "jdbc:h2:x"} | {connection: c, table: t, path: x}         | cannot have "path"
            {jdbc: "jdbc:h2:x"} | {connection: c, table: t, key: id}         | needs "updated_at"
            {jdbc: "jdbc:h2:x"} | {connection: c, table: t, updated_at: u}   | needs "key"
            {jdbc: "jdbc:h2:x"} | {path: x, key: id}                         | only for a table that names a "connection"
            {iceberg: {type: rest}} | {connection: c, table: t, key: id}     | An Iceberg table needs no "key"
            """)
    void refuses(String connection, String table, String message) {
        assertThatThrownBy(() -> read("connections: {c: " + connection + "}\ntables: {t: " + table + "}"))
                .isInstanceOf(GalenaException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }
}
