package dev.galena.server.postgres.catalog;

import dev.galena.engine.Sandbox;
import dev.galena.query.postgres.PostgresTranslator;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.SqlType;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;

/**
 * Tells the {@link PostgresTranslator} the types in one catalog query. It asks the query's own session, because the
 * catalog's views and macros bind only where its variables are set.
 *
 * @param describer gives the columns of a query in that session
 */
record CatalogAnalyzer(Sandbox sandbox, ZoneId zone, Function<String, List<Field>> describer)
        implements PostgresTranslator.Target, Dialect {

    /** Gives the functions that build JSON their names in DuckDB. A macro cannot take any number of arguments. */
    static final Node.Mapper LOWERING = Node.Mapper.bottomUp(node -> node instanceof Expression.Call call
            ? CatalogTranslator.renamed(call, call.name().replaceFirst("^jsonb?_build_", "json_"))
            : node);

    @Override
    public Dialect dialect() {
        return this;
    }

    @Override
    public List<Field> bind(Query query) {
        return describer.apply(print(LOWERING.query(query)));
    }

    @Override
    public Expression lower(Expression expression) {
        return LOWERING.expression(expression);
    }

    @Override
    public SqlType typeOf(Expression expression, Function<Expression.Column, SqlType> columnTypes) {
        return describer
                .apply(sandbox.typeQuery(expression, columnTypes))
                .get(0)
                .type();
    }

    @Override
    public Query parse(String sql) {
        return sandbox.parse(sql);
    }

    @Override
    public Expression parseExpression(String sql) {
        return sandbox.parseExpression(sql);
    }

    @Override
    public String print(Query query) {
        return sandbox.print(query);
    }

    @Override
    public String print(Expression expression) {
        return sandbox.print(expression);
    }

    @Override
    public FunctionKind kindOf(String function) {
        return sandbox.kindOf(function);
    }
}
