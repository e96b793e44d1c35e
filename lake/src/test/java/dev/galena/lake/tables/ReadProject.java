package dev.galena.lake.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.galena.lake.testing.Python;
import dev.galena.lake.testing.Spark;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.query.QueryRequest;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.testing.Project;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A project on one table, {@code t}, which is compared with what the table's own writer reads. Its zone is not UTC. */
final class ReadProject implements AutoCloseable {
    static final String ZONE = "America/New_York";

    final Project project;
    private int exports;

    ReadProject(Path folder) {
        project = new Project(folder, ZONE);
        model("");
    }

    /** The folder in which the model expects the table. */
    Path table() {
        return project.path("lake/t");
    }

    /** Writes a model with this text after the table. */
    void model(String rest) {
        model("{path: lake/t}", rest);
    }

    void model(String table, String rest) {
        project.model("zone: " + ZONE + "\ntables: {t: " + table + "}\n" + rest);
    }

    /** A daily cube on {@code t} that counts rows and adds up an expression. */
    static String cube(String time, String dimensions, String summed) {
        return "cubes: {c: {from: t, time: t.%s, dimensions: [%s], merge: [], measures: {n: count(*), total: sum(%s)}}}\n"
                .formatted(time, dimensions, summed);
    }

    void assertAsInSpark(String table) {
        assertAsExported(folder -> Spark.export(table, folder));
    }

    /** Compares with an expression of Python that gives Arrow data. */
    void assertAsIn(Python python, String rows) {
        assertAsExported(folder -> python.run("export(%s, '%s')", rows, folder));
    }

    /** Compares names, types and every value. The exported rows stay the oracle's {@code t}. */
    private void assertAsExported(Consumer<Path> export) {
        Path folder = project.path("export" + ++exports);
        export.accept(folder);
        project.oracle().execute("CREATE OR REPLACE TABLE t AS FROM '" + folder + "/*.parquet'");
        List<Field> columns;
        try {
            columns = project.oracle().query("FROM t LIMIT 0").columns();
        } catch (SQLException fault) {
            throw new AssertionError(fault);
        }
        assertThat(project.galena().describe(QueryRequest.of("SELECT * FROM t")))
                .isEqualTo(columns);
        // As text, since JDBC's nested values cannot be compared.
        String values = columns.stream()
                .map(column -> '"' + column.name().replace("\"", "\"\"") + '"')
                .map(name -> "CAST(" + name + " AS VARCHAR) AS " + name)
                .collect(Collectors.joining(", "));
        project.assertQuery(Route.SOURCE, "SELECT " + values + " FROM t");
    }

    /** Checks conditions that statistics could be used for. Each must hold for some row. */
    void assertFilters(String... conditions) {
        for (String condition : conditions) {
            assertThat(project.assertQuery(Route.SOURCE, "SELECT id FROM t WHERE " + condition)
                            .rows())
                    .as(condition)
                    .isNotEmpty();
        }
    }

    /** Syncs, and returns the days that were built, counted as in {@link Order}. */
    Set<Integer> sync() {
        return OrdersProject.days(project.galena().sync().requireSuccess(), Action.BUILT)
                .keySet();
    }

    /** Checks that the table is refused as the user's fault, in a message that has these words in any case. */
    GalenaException assertRefused(String... words) {
        GalenaException fault = assertThrows(GalenaException.class, () -> project.query("SELECT * FROM t"));
        assertThat(fault.code()).as(fault.getMessage()).isNotEqualTo(ErrorCode.INTERNAL);
        Stream.of(words).forEach(word -> assertThat(fault.getMessage()).containsIgnoringCase(word));
        return fault;
    }

    @Override
    public void close() {
        project.close();
    }
}
