package dev.galena.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.query.Answer;
import dev.galena.query.QueryRequest;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import dev.galena.sql.Sql;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** A project in a test's folder, with an {@link Oracle} that reads the same files. */
public final class Project implements AutoCloseable {
    private final Path folder;
    private final Oracle oracle;
    private Galena.Options options = Galena.Options.DEFAULT;
    private Galena galena;
    private Galena onFiles;
    private boolean everyPath;

    public Project(Path folder) {
        this(folder, "UTC");
    }

    /** The zone is the oracle's; the model must state the same. */
    public Project(Path folder, String zone) {
        this.folder = folder;
        oracle = new Oracle(zone);
    }

    public Path path(String relative) {
        return folder.resolve(relative);
    }

    public Oracle oracle() {
        return oracle;
    }

    /** Writes galena.yaml. The project is opened anew when it is next used. */
    public Project model(String yaml) {
        closeGalena();
        return text("galena.yaml", yaml);
    }

    public Project options(Galena.Options newOptions) {
        closeGalena();
        options = newOptions;
        return this;
    }

    /**
     * Opens the project for serving, and makes each assertion check a statement three times: on the files, in memory,
     * and in memory again, which leaves a template for the next statement of its shape.
     */
    public Project onEveryPath() {
        everyPath = true;
        return options(options.withServing(true));
    }

    public Project text(String file, String content) {
        try {
            Files.createDirectories(path(file).getParent());
            Files.writeString(path(file), content);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
        return this;
    }

    /** Writes a query's rows to a file, in the format of its extension. */
    public Project write(String file, String select) {
        text(file, "");
        oracle.execute("COPY (" + select + ") TO " + Sql.text(path(file).toString()));
        return this;
    }

    public Project delete(String relative) {
        LocalFiles.deleteTree(path(relative));
        return this;
    }

    /** Tells the oracle what a table is. {@code @} stands for the project's folder, as in {@code FROM '@/users.csv'}. */
    public Project view(String name, String select) {
        oracle.execute("CREATE OR REPLACE VIEW " + name + " AS " + select.replace("@/", folder + "/"));
        return this;
    }

    public Galena galena() {
        if (galena == null) {
            galena = Galena.open(folder, options);
        }
        return galena;
    }

    /** Syncs, which must succeed, and returns what was built as {@code [from, to) why}. */
    public List<String> sync() {
        return items(galena().sync().requireSuccess(), Action.BUILT);
    }

    public static List<String> items(UpdateReport report, Action action) {
        return report.items(action).stream()
                .map(item -> item.range() + " " + item.why())
                .toList();
    }

    /** Checks the route, and that names, types and rows are the oracle's. */
    public QueryResult assertQuery(Route route, String sql, Object... parameters) {
        return assertQueryAs(route, sql, sql, parameters);
    }

    /** Like {@link #assertQuery}, for a statement that cuboids in memory must answer alone. */
    public void assertFromMemory(String sql) {
        assertThat(assertQuery(Route.CUBE, sql).fromMemory()).as(sql).isTrue();
    }

    /** Runs a query. When serving it streams the answer, as a server does. */
    public QueryResult query(String sql, Object... parameters) {
        return query(QueryRequest.of(sql, parameters));
    }

    public QueryResult query(QueryRequest request) {
        if (!options.serving()) {
            return galena().query(request);
        }
        try (Answer answer = galena().stream(request)) {
            return answer.toResult();
        }
    }

    /** Like {@link #assertQuery}, for SQL that plain DuckDB writes differently. */
    public QueryResult assertQueryAs(Route route, String sql, String plainSql, Object... parameters) {
        Oracle.Result expected;
        try {
            expected = oracle.query(plainSql, parameters);
        } catch (SQLException fault) {
            throw new AssertionError(plainSql, fault);
        }
        if (everyPath) {
            onFiles = onFiles == null ? Galena.open(folder, options.withServing(false)) : onFiles;
            assertAnswer(onFiles.query(sql, parameters), expected, route, sql);
            assertAnswer(query(sql, parameters), expected, route, sql);
        }
        return assertAnswer(query(sql, parameters), expected, route, sql);
    }

    private static QueryResult assertAnswer(QueryResult actual, Oracle.Result expected, Route route, String sql) {
        assertThat(actual.columns()).as(sql).isEqualTo(expected.columns());
        boolean ordered = sql.matches("(?s).*ORDER BY [^()]*");
        assertThat(Rows.difference(actual.rows(), expected.rows(), ordered))
                .as(sql)
                .isEmpty();
        assertThat(actual.route()).as("%s\n%s", sql, actual.plan()).isEqualTo(route);
        return actual;
    }

    private void closeGalena() {
        if (onFiles != null) {
            onFiles.close();
            onFiles = null;
        }
        if (galena != null) {
            galena.close();
            galena = null;
        }
    }

    @Override
    public void close() {
        closeGalena();
        oracle.close();
    }
}
