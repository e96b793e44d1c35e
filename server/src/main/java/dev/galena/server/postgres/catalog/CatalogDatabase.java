package dev.galena.server.postgres.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.galena.engine.Cancellation;
import dev.galena.engine.Cursor;
import dev.galena.engine.Sandbox;
import dev.galena.engine.Session;
import dev.galena.model.Model;
import dev.galena.query.ClientDialect;
import dev.galena.query.QueryUser;
import dev.galena.query.analyze.QueryValidator;
import dev.galena.query.execute.QueryExecutor;
import dev.galena.query.postgres.PostgresParser;
import dev.galena.query.postgres.PostgresTranslator;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.server.worker.WorkerContext;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Query;
import dev.galena.sql.SqlType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A DuckDB in the worker that holds only catalog.sql. Its queries pass {@link QueryValidator}, as all others do.
 * Thread-safe.
 */
final class CatalogDatabase implements AutoCloseable {
    private static final int MAX_CHARACTERS = 16_000_000;
    private static final int MAX_CACHED_CHARACTERS = 1_000_000;
    private static final int MAX_CACHED_USERS = 100;
    private static final Duration CONTENTS_TTL = Duration.ofSeconds(1);

    private final Model model;
    private final LoadingCache<QueryUser, String> contents;
    private final Sandbox sandbox;

    /** The columns of the parts of queries, by their SQL. They do not depend on the user or on the contents. */
    private final Cache<String, List<Field>> columns = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_CACHED_CHARACTERS)
            .<String, List<Field>>weigher(
                    (sql, fields) -> sql.length() + fields.toString().length())
            .build();

    CatalogDatabase(Model model, QueryExecutor executor) {
        this.model = model;
        contents = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(MAX_CACHED_USERS)
                .expireAfterWrite(CONTENTS_TTL)
                .build(user -> CatalogContents.ofProject(
                        // A cube's joins may name hidden columns.
                        executor.grants(Optional.of(user)).isEmpty() ? model.cubes() : List.of(),
                        executor.queryables(Optional.of(user))));
        sandbox = new Sandbox(model.zone());
        try (Session session = sandbox.session(new Cancellation())) {
            session.execute(CatalogContents.empty() + CatalogContents.ofSession(SessionContext.NONE));
            session.execute(CatalogDefinitions.script());
        } catch (RuntimeException fault) {
            sandbox.close();
            throw fault;
        }
    }

    /** Sends the rows, if they are asked for. Absent if the statement is not for the catalog. */
    Optional<CatalogQuery.Description> answer(CatalogQuery request, WorkerContext context) {
        Query parsed;
        try {
            parsed = PostgresParser.parse(request.sql(), sandbox);
        } catch (GalenaException invalid) {
            // The caller then runs it as a normal query, whose error quotes the SQL as the user wrote it.
            return Optional.empty();
        }
        if (!CatalogRouter.isForCatalog(parsed, request.namesCatalog(), model)) {
            return Optional.empty();
        }
        SideEffect.requireInOutput(parsed);
        Query query = CatalogTranslator.of(parsed, sandbox);
        QueryValidator.requireAllowed(query, CatalogDefinitions.relations(), sandbox);
        CatalogTranslator.requireKnownFunctions(query);
        try (Session session = sandbox.session(context.cancellation())) {
            session.execute((CatalogRouter.readsContents(query)
                            ? contents.get(request.session().user())
                            : CatalogContents.empty())
                    + CatalogContents.ofSession(request.session()));
            PostgresTranslator.Translation translation =
                    translate(query, request.session().dialect(), session);
            String select = sandbox.print(CatalogAnalyzer.LOWERING.query(translation.query()));
            if (request.goal() == CatalogQuery.Goal.PARAMETERS) {
                return Optional.of(new CatalogQuery.Description(
                        session.parameterTypes(select).stream()
                                .map(type -> type.map(CatalogDatabase::shownType))
                                .toList(),
                        List.of()));
            }
            List<Field> result = translation.name(session.describe(select)).stream()
                    .map(column -> new Field(column.name(), shownType(column.type())))
                    .toList();
            if (request.goal() == CatalogQuery.Goal.ROWS) {
                context.send(fetch(session, select, request.rowLimit()));
            }
            return Optional.of(new CatalogQuery.Description(List.of(), result));
        } catch (GalenaException fault) {
            throw CatalogTranslator.translateError(fault);
        }
    }

    private PostgresTranslator.Translation translate(Query query, ClientDialect client, Session session) {
        CatalogAnalyzer analyzer =
                new CatalogAnalyzer(sandbox, model.zone(), sql -> columns.get(sql, session::describe));
        return new PostgresTranslator(analyzer, client.zoneOr(model.zone()), client.sessionValues()).translate(query);
    }

    /** catalog.sql holds an {@code oid} as a UINTEGER, and a {@code "char"} as an ENUM. Drivers rely on those types. */
    private static SqlType shownType(SqlType stored) {
        return new SqlType(
                stored.name().replaceFirst("^UINTEGER", "OID").replaceFirst("(?s)^ENUM\\('', ' ', '!'.*\\)", "CHAR"));
    }

    /** Stores the rows in a table first. A table counts against DuckDB's memory limit, and a result does not. */
    private static List<List<@Nullable Object>> fetch(Session session, String select, int limit) {
        if (session.materialize("answer", "FROM (" + select + ") LIMIT " + (limit + 1)) > limit) {
            throw tooLarge(limit + " rows");
        }
        List<List<@Nullable Object>> rows = new ArrayList<>();
        long characters = 0;
        try (Cursor cursor = session.open("FROM temp.answer")) {
            for (var next = cursor.fetch(1); !next.isEmpty(); next = cursor.fetch(1)) {
                rows.addAll(next);
                characters += next.toString().length();
                if (characters > MAX_CHARACTERS) {
                    throw tooLarge(MAX_CHARACTERS + " characters");
                }
            }
        }
        return rows;
    }

    private static PostgresException tooLarge(String limit) {
        return new PostgresException(
                SqlState.LIMIT_EXCEEDED, "An answer from the catalog may have " + limit + ". Add a filter.");
    }

    @Override
    public void close() {
        sandbox.close();
    }
}
