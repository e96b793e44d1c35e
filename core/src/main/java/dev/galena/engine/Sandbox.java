package dev.galena.engine;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.ParseTreeReader;
import dev.galena.sql.ParseTreeWriter;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.SimpleCaseLimit;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import dev.galena.sql.TextPosition;
import dev.galena.sql.Token;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A DuckDB without access to any file, in which users' SQL is parsed and bound before it may run. */
public final class Sandbox implements Dialect, AutoCloseable {
    static final Map<String, String> SETTINGS =
            Map.of("enable_external_access", "false", "threads", "1", "memory_limit", "256MB", "temp_directory", "");

    private static final int MAX_SQL_LENGTH = 1_000_000;
    /** A level of SQL takes three or four levels of JSON. Deeper trees would overflow the stack. */
    private static final int MAX_JSON_DEPTH = 600;

    private static final int CACHED_CHARACTERS = 2_000_000;
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_JSON_DEPTH)
                    .build())
            .build());

    // Parsing and printing depend on no setting and no table, so all sandboxes share the results.
    private static final Cache<String, Query> PARSED = cacheByLength((sql, query) -> sql.length());
    private static final Cache<Expression, String> PRINTED = cacheByLength((expression, sql) -> sql.length());

    private final ConnectionPool pool;
    private final FunctionAllowList list;
    private final Cache<String, SqlType> types = cacheByLength((sql, type) -> sql.length());

    public Sandbox(ZoneId zone) {
        pool = new ConnectionPool(zone, SETTINGS);
        list = new FunctionAllowList(this, this::session);
    }

    private static <K, V> Cache<K, V> cacheByLength(com.github.benmanes.caffeine.cache.Weigher<K, V> weigher) {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(CACHED_CHARACTERS)
                .weigher(weigher)
                .build();
    }

    Session session() {
        return session(new Cancellation());
    }

    public Session session(Cancellation cancellation) {
        return pool.acquire(cancellation, FileResolver.LOCAL);
    }

    public static void requireShort(int length) {
        if (length > MAX_SQL_LENGTH) {
            throw new GalenaException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The statement has " + length + " characters; the limit is " + MAX_SQL_LENGTH
                            + ". Put long lists of values in a table.");
        }
    }

    @Override
    public Query parse(String sql) {
        requireShort(sql.length());
        if (sql.indexOf('\0') >= 0) {
            throw new GalenaException(ErrorCode.SYNTAX_ERROR, "The statement holds a NUL character. Write chr(0).");
        }
        return PARSED.get(sql, this::parseUncached);
    }

    private JsonNode serialize(String sql) {
        try {
            return JSON.readTree(call("json_serialize_sql(CAST($1 AS VARCHAR), skip_default := true)", sql));
        } catch (JsonProcessingException tooDeep) {
            throw new GalenaException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The statement nests too deeply; the limit is about " + MAX_JSON_DEPTH / 4 + " levels.",
                    tooDeep);
        }
    }

    /** DuckDB counts UTF-8 bytes, after it has replaced some of the wide spaces. So this asks again without any. */
    private GalenaException syntaxError(String sql, JsonNode document) {
        GalenaException fault = new GalenaException(
                ErrorCode.SYNTAX_ERROR, document.path("error_message").asText());
        String plain = Token.withPlainSpaces(sql);
        int offset = (plain.equals(sql) ? document : serialize(plain))
                .path("position")
                .asInt(-1);
        byte[] bytes = plain.getBytes(StandardCharsets.UTF_8);
        return offset < 0 || offset > bytes.length
                ? fault
                : fault.at(TextPosition.START.after(new String(bytes, 0, offset, StandardCharsets.UTF_8)));
    }

    private Query parseUncached(String sql) {
        SimpleCaseLimit.require(sql);
        JsonNode document = serialize(sql);
        if (document.path("error").asBoolean()) {
            throw document.path("error_type").asText().equals("not implemented")
                    ? new GalenaException(
                            ErrorCode.NOT_ALLOWED,
                            "Only read-only queries are allowed: SELECT, DESCRIBE, and PIVOT with an IN list.")
                    : syntaxError(sql, document);
        }
        JsonNode statements = document.path("statements");
        if (statements.size() != 1) {
            throw new GalenaException(
                    statements.isEmpty() ? ErrorCode.SYNTAX_ERROR : ErrorCode.NOT_ALLOWED,
                    "Expected one statement, but found " + statements.size() + ".");
        }
        return ParseTreeReader.read(statements.get(0).get("node"));
    }

    @Override
    public Expression parseExpression(String sql) {
        if (parse("SELECT " + sql) instanceof Query.Select select
                && select.items().size() == 1
                && select.equals(Query.Select.of(select.items(), new Relation.None()))) {
            return select.items().get(0);
        }
        throw new GalenaException(ErrorCode.SYNTAX_ERROR, "Expected one expression, but found: " + sql);
    }

    @Override
    public String print(Query query) {
        return ParseTreeWriter.print(query, json -> call("json_deserialize_sql(CAST($1 AS VARCHAR))", json));
    }

    @Override
    public String print(Expression expression) {
        if (expression instanceof Expression.Column column) {
            return column.path().stream().map(Sql::name).collect(Collectors.joining("."));
        }
        return printAsWritten(expression);
    }

    @Override
    public String printAsWritten(Expression expression) {
        return PRINTED.get(expression, Dialect.super::printAsWritten);
    }

    @Override
    public FunctionKind kindOf(String function) {
        return list.kindOf(function);
    }

    @Override
    public SqlType typeOf(Expression expression, Function<Expression.Column, SqlType> columnTypes) {
        if (expression instanceof Expression.Column column) {
            return columnTypes.apply(column);
        }
        return typeOf(typeQuery(expression, columnTypes));
    }

    /** A query without rows, whose only column has the expression's type. */
    public String typeQuery(Expression expression, Function<Expression.Column, SqlType> columnTypes) {
        // Use real columns, because DuckDB would fold constants into an untyped NULL.
        List<Expression.Column> inputs = List.copyOf(expression.columns());
        List<Field> fields = new ArrayList<>(List.of(new Field("none", SqlType.BOOLEAN)));
        inputs.forEach(input -> fields.add(new Field("c" + inputs.indexOf(input), columnTypes.apply(input))));
        String sql = print(expression.replaceColumns(column -> new Expression.Column("c" + inputs.indexOf(column))));
        return "SELECT " + sql + " FROM (" + Engine.noRows(fields) + ")";
    }

    /** The type of a query's first column. */
    SqlType typeOf(String select) {
        return types.get(select, key -> {
            try (Session session = session()) {
                return session.describe(key).get(0).type();
            } catch (GalenaException fault) {
                throw fault.withoutExcerpt();
            }
        });
    }

    private String call(String function, String argument) {
        try (Session session = session();
                Cursor cursor = session.open("SELECT " + function + " AS result", List.of(argument), true)) {
            return (String) Objects.requireNonNull(cursor.fetch(1).get(0).get(0));
        }
    }

    @Override
    public void close() {
        pool.close();
    }
}
