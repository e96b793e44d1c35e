package dev.galena.engine;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Query;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.jspecify.annotations.Nullable;

/** DuckDB for one project: a sandbox that checks users' SQL, and a database that reads files. Thread-safe. */
public final class Engine implements AutoCloseable {
    private final Sandbox sandbox;
    private final ConnectionPool pool;
    private final FileResolver fileResolver;
    private final List<Consumer<Connection>> functions = new ArrayList<>();
    private final Cache<List<Object>, List<Field>> bound = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(100_000)
            .weigher((List<Object> key, List<Field> fields) -> ((Query) key.get(0)).size())
            .build();
    private volatile @Nullable RowHash rowHash;
    private @Nullable ConnectionPool singleThreaded;

    /**
     * Starts DuckDB.
     *
     * @param spill a folder that only this engine uses; it is created when memory runs short
     */
    public Engine(ZoneId zone, long memory, Path spill) {
        this(zone, memory, spill, FileResolver.LOCAL);
    }

    public Engine(ZoneId zone, long memory, Path spill, FileResolver fileResolver) {
        this.fileResolver = fileResolver;
        sandbox = new Sandbox(zone);
        try (Session session = sandbox.session()) {
            // It only parses and binds, and optimizing a statement would take nearly as long again.
            session.execute("SET GLOBAL enable_optimizer = false");
        }
        pool = new ConnectionPool(zone, Map.of("memory_limit", memory + "B", "temp_directory", spill.toString()));
        HashFunctions.register(pool.root());
    }

    public Dialect dialect() {
        return sandbox;
    }

    /** The fastest way to compute the stored hash of rows here. */
    public RowHash rowHash() {
        RowHash chosen = rowHash;
        if (chosen == null) {
            try (Session session = session()) {
                chosen = HashCompatibilityCheck.choose(session);
            }
            rowHash = chosen;
        }
        return chosen;
    }

    public Session session(Cancellation cancellation) {
        return pool.acquire(cancellation, fileResolver);
    }

    /** A session under the thread's {@linkplain Cancellation#current current} cancellation. */
    public Session session() {
        return session(Cancellation.current());
    }

    /**
     * A session for small statements over their parameters. Its database reads no file, and has no threads of its own,
     * since waking them would take as long as such a statement.
     */
    public Session singleThreadedSession(Cancellation cancellation) {
        return singleThreaded().acquire(cancellation, FileResolver.LOCAL);
    }

    private synchronized ConnectionPool singleThreaded() {
        if (singleThreaded == null) {
            ConnectionPool opened = new ConnectionPool(pool.zone(), Sandbox.SETTINGS);
            functions.forEach(function -> function.accept(opened.root()));
            singleThreaded = opened;
        }
        return singleThreaded;
    }

    public <T> List<T> list(String sql, RowReader<T> reader) {
        try (Session session = session()) {
            return session.list(sql, reader);
        }
    }

    /** The columns of a user's query over empty tables. It fails if the query would reach any file. */
    public List<Field> bind(String query, Map<String, List<Field>> tables) {
        return withEmptyTables(tables, session -> session.prepare(query));
    }

    /** Like {@link #bind}, for a small query that many statements need. */
    public List<Field> bindRepeatedly(Query query, Map<String, List<Field>> tables) {
        return bound.get(List.of(query, tables), key -> {
            try {
                return bind(sandbox.print(query), tables);
            } catch (GalenaException fault) {
                throw fault.withoutExcerpt();
            }
        });
    }

    /** Like {@link #bind}, for the types of its parameters. */
    public List<Optional<SqlType>> bindParameters(String query, Map<String, List<Field>> tables) {
        return withEmptyTables(tables, session -> session.parameterTypes(query));
    }

    private <T> T withEmptyTables(Map<String, List<Field>> tables, Function<Session, T> work) {
        Map<String, SqlWithFiles> views = new HashMap<>();
        tables.forEach((name, fields) -> views.put(name, SqlWithFiles.of(noRows(fields))));
        try (Session session = sandbox.session()) {
            session.defineViews(views);
            return work.apply(session);
        }
    }

    /** Checks a type's name as a user wrote it, and gives DuckDB's spelling. */
    public SqlType type(String written) {
        Expression cast = sandbox.parseExpression("CAST($1 AS " + written + ")");
        if (cast.contains(node ->
                node instanceof Query || node instanceof Expression.Call || node instanceof Expression.Column)) {
            throw new GalenaException(ErrorCode.SYNTAX_ERROR, "\"" + written + "\" is not a type.");
        }
        return sandbox.typeOf("SELECT "
                + sandbox.print(cast.replace(part -> part instanceof Expression.Parameter
                        ? Optional.of(Expression.Literal.NULL)
                        : Optional.empty())));
    }

    /** The type that a UNION of these types would have. */
    public SqlType widest(Collection<SqlType> types) {
        List<SqlType> distinct = types.stream()
                .distinct()
                .sorted(Comparator.comparing(SqlType::name))
                .toList();
        return distinct.size() == 1
                ? distinct.get(0)
                : sandbox.typeOf(Sql.unionAll(distinct.stream()
                        .map(type -> "SELECT " + Sql.cast("NULL", type))
                        .toList()));
    }

    /** A query with these columns and no rows. */
    public static String noRows(List<Field> fields) {
        return "SELECT " + Sql.list(fields, field -> Sql.cast("NULL", field.type()) + " AS " + Sql.name(field.name()))
                + " WHERE false";
    }

    /** Makes a Java function of two texts callable from SQL. It gives NULL for NULL, and runs on many threads. */
    public <T> void register(String name, Class<T> result, BiFunction<String, String, T> function) {
        register(
                name,
                builder -> builder.withReturnType(result)
                        .withFunction((@Nullable String first, @Nullable String second) ->
                                first == null || second == null ? null : function.apply(first, second)));
    }

    /** Like {@link #register}, for a function that returns text. It saves a native call for each short result. */
    public void registerText(String name, BinaryOperator<String> function) {
        register(
                name,
                builder ->
                        builder.withReturnType(String.class).withVectorizedFunction(new BatchedTextFunction(function)));
    }

    /** Registers a function here, and later in the single-threaded database. */
    private synchronized void register(String name, FunctionBody body) {
        Consumer<Connection> registration = database -> {
            try (var builder = DuckDBFunctions.scalarFunction()) {
                body.addTo(builder.withName(name).withParameters(String.class, String.class))
                        .register(database);
            } catch (SQLException fault) {
                throw DuckDbErrors.translate(fault);
            }
        };
        functions.add(registration);
        registration.accept(pool.root());
    }

    private interface FunctionBody {
        DuckDBScalarFunctionBuilder addTo(DuckDBScalarFunctionBuilder builder) throws SQLException;
    }

    @Override
    public synchronized void close() {
        if (singleThreaded != null) {
            singleThreaded.close();
        }
        pool.close();
        sandbox.close();
    }
}
