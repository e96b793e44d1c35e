package dev.galena.server.postgres.catalog;

import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Points a catalog query at the tables and macros of catalog.sql. The {@code PostgresTranslator} does the rest. */
final class CatalogTranslator {
    /** A macro may repeat its arguments, so nested macros expand exponentially. */
    private static final int MAX_MACRO_DEPTH = 5;

    private static final int MAX_MACROS = 300;
    private static final Set<String> OBJECT_TYPES = Set.of("regclass", "regtype", "regnamespace", "regrole");
    private static final Set<String> FUNCTION_COLUMNS = Set.of("typinput", "typoutput", "typreceive", "typsend");
    private static final Set<String> VECTOR_COLUMNS =
            Set.of("indkey", "indoption", "indclass", "indcollation", "proargtypes");
    private static final Set<String> SERIES = Set.of("generate_series", "range");
    private static final Pattern FORMAT_SPECIFIER = Pattern.compile("%.");

    /** What the macro {@code missing} of catalog.sql raises: an error code, and then the message. */
    private static final Pattern CODED_ERROR = Pattern.compile("(?s)(UNKNOWN_TABLE|NOT_FOUND|INVALID_ARGUMENT): (.*)");

    private CatalogTranslator() {}

    static Query of(Query query, Dialect dialect) {
        Query named = Node.Mapper.bottomUp(CatalogTranslator::rewriteOutput).query(query);
        Query translated =
                Node.Mapper.bottomUp(node -> translate(node, dialect)).query(named);
        if (macroDepth(translated) > MAX_MACRO_DEPTH
                || translated.collect(Node.class).stream()
                                .filter(CatalogTranslator::isMacro)
                                .count()
                        > MAX_MACROS) {
            throw new PostgresException(
                    SqlState.LIMIT_EXCEEDED,
                    "A query may call the catalog's functions " + MAX_MACROS + " times, nested " + MAX_MACRO_DEPTH
                            + " deep.");
        }
        return translated;
    }

    /** Rewords an error of the translated query, so that it uses the names that the user wrote. */
    static GalenaException translateError(GalenaException fault) {
        String message = fault.withoutExcerpt()
                .getMessage()
                .replace(CatalogDefinitions.FUNCTION_PREFIX, "")
                // That setting does not apply to the catalog's DuckDB.
                .replace(" Raise `memory` in galena.yaml.", "");
        Matcher coded = CODED_ERROR.matcher(message);
        return coded.matches()
                ? new GalenaException(ErrorCode.valueOf(coded.group(1)), coded.group(2), fault)
                : new GalenaException(fault.code(), message, fault);
    }

    private static boolean isMacro(Node node) {
        return node instanceof Expression.Call call && call.name().startsWith(CatalogDefinitions.FUNCTION_PREFIX);
    }

    private static int macroDepth(Node node) {
        return (isMacro(node) ? 1 : 0)
                + node.children().stream()
                        .mapToInt(CatalogTranslator::macroDepth)
                        .max()
                        .orElse(0);
    }

    static Optional<String> schemaOf(List<String> path) {
        return Optional.of(path.size() < 2 ? "" : path.get(path.size() - 2))
                .filter(schema -> schema.equals("pg_catalog") || schema.equals("information_schema"));
    }

    /**
     * Object identifiers such as regclass are numbers, but are shown as names
     * in a select list or a cast to text.
     */
    private static Node rewriteOutput(Node node) {
        if (node instanceof Query.Select select) {
            return select.withItems(select.items().stream()
                    .map(item -> item instanceof Expression.Named named
                            ? new Expression.Named(withOidAsName(named.expression()), named.alias())
                            : item)
                    .toList());
        }
        return node instanceof Expression.Cast cast && Sql.fold(cast.type()).matches("text|varchar|name")
                ? cast.mapChildren(operand -> withOidAsName(withVectorAsText((Expression) operand)))
                : node;
    }

    /** An int2vector or an oidvector is held as a list, and its text has spaces between the numbers. */
    private static Expression withVectorAsText(Expression value) {
        return value instanceof Expression.Column column && VECTOR_COLUMNS.contains(column.name())
                ? Expression.Call.of("array_to_string", value, Expression.Literal.of(" "))
                : value;
    }

    private static Expression withOidAsName(Expression value) {
        String type = value instanceof Expression.Cast cast
                ? Sql.fold(cast.type())
                : value instanceof Expression.Call call ? call.name().replaceFirst("^to_", "") : "";
        return OBJECT_TYPES.contains(type) ? Expression.Call.of(type + "out", value) : value;
    }

    private static Node translate(Node node, Dialect dialect) {
        if (node instanceof Relation relation
                && relation.path().size() > 1
                && schemaOf(relation.path()).isEmpty()) {
            // DuckDB has its own views with the catalog's names. Another qualifier could reach them, so it is refused.
            throw unknown(relation.path());
        }
        if (node instanceof Relation.Table table) {
            return schemaOf(table.path())
                    .<Node>map(schema -> table(schema, table))
                    .orElse(table);
        }
        if (node instanceof Relation.Other other
                && other.syntax().child("function").orElse(other) instanceof Expression.Call call) {
            return functionInFrom(other, call, dialect);
        }
        if (node instanceof Expression.Operation comparison
                && comparison.operator().isComparison()
                && comparison.operands().stream().anyMatch(CatalogTranslator::isFunctionColumn)) {
            return comparison.mapChildren(operand -> call(Expression.Call.of("regproc", (Expression) operand)));
        }
        if (node instanceof Expression.Cast cast
                && Sql.sameName(cast.type(), "oid")
                && isFunctionColumn(cast.operand())) {
            return call(Expression.Call.of("to_regproc", cast.operand()));
        }
        if (node instanceof Expression.Column column) {
            List<String> path = column.path();
            if (schemaOf(path.subList(0, path.size() - 1)).isPresent()) {
                return new Expression.Column(column.qualifier(), column.name());
            }
            return column;
        }
        if (node instanceof Expression.Cast cast
                && cast.type().startsWith("reg")
                && CatalogDefinitions.isFunction(cast.type())) {
            return call(Expression.Call.of(cast.type(), cast.operand()));
        }
        return node instanceof Expression.Call call ? call(call) : node;
    }

    /** A regproc is held as its function's name, so comparing one with a number needs a conversion. */
    private static boolean isFunctionColumn(Expression operand) {
        return operand instanceof Expression.Column column && FUNCTION_COLUMNS.contains(column.name());
    }

    /** In PostgreSQL any function may stand in FROM, and its alias also names its only column. */
    private static Relation functionInFrom(Relation.Other relation, Expression.Call call, Dialect dialect) {
        String alias = relation.syntax().property("alias");
        List<String> columns = relation.syntax().properties("column_name_alias");
        if (CatalogDefinitions.relations().contains(call.name())) {
            // A table function of the catalog is a table here. It ignores its arguments, and most have no rows.
            return new Relation.Table(List.of(call.name()), alias, columns);
        }
        String name = alias.isEmpty() ? call.name().replace(CatalogDefinitions.FUNCTION_PREFIX, "") : alias;
        boolean scalar = isMacro(call)
                || CatalogRouter.isSessionFunction(call.name())
                || (!SERIES.contains(call.name()) && dialect.kindOf(call.name()) == Dialect.FunctionKind.PURE);
        return scalar
                ? new Relation.Derived(
                        Query.Select.of(List.of(new Expression.Named(call, name)), new Relation.None()), name, columns)
                : relation;
    }

    private static Relation table(String schema, Relation.Table table) {
        String name = (schema.equals("pg_catalog") ? "" : CatalogDefinitions.INFORMATION_SCHEMA_PREFIX) + table.name();
        if (!CatalogDefinitions.relations().contains(name)) {
            throw unknown(table.path());
        }
        return new Relation.Table(List.of("main", name), table.visibleName(), table.columnAliases());
    }

    private static PostgresException unknown(List<String> path) {
        return new PostgresException(SqlState.UNKNOWN_TABLE, "Galena's catalog has no " + String.join(".", path) + ".");
    }

    private static Expression call(Expression.Call call) {
        if (call.name().equals("format")
                && !call.arguments().isEmpty()
                && call.arguments().get(0) instanceof Expression.Literal pattern) {
            return format(pattern.text(), call.arguments());
        }
        String name = call.name()
                .replaceFirst("^has_\\w+_privilege$", "has_privilege")
                .replaceFirst("^pg_(?!table)\\w+_is_visible$", "pg_table_is_visible");
        return CatalogDefinitions.isFunction(name) ? renamed(call, CatalogDefinitions.FUNCTION_PREFIX + name) : call;
    }

    static Expression renamed(Expression.Call call, String name) {
        return new Expression.Call(name, call.arguments(), call.distinct(), call.filter(), call.infix());
    }

    /** Turns each {@code %I} into {@code %s} of {@code quote_ident}, which only the catalog has. */
    private static Expression format(String pattern, List<Expression> written) {
        Expression[] arguments = written.toArray(Expression[]::new);
        StringBuilder rewritten = new StringBuilder();
        Matcher specifier = FORMAT_SPECIFIER.matcher(pattern);
        for (int next = 1; next < arguments.length && specifier.find(); ) {
            if (specifier.group().equals("%I")) {
                specifier.appendReplacement(rewritten, "%s");
                arguments[next] = call(Expression.Call.of("quote_ident", arguments[next]));
            }
            next += specifier.group().equals("%%") ? 0 : 1;
        }
        arguments[0] = Expression.Literal.of(specifier.appendTail(rewritten).toString());
        return Expression.Call.of("format", arguments);
    }

    /** Throws if a translated query still calls a function of PostgreSQL's catalog. */
    static void requireKnownFunctions(Query query) {
        for (Expression.Call call : query.collect(Expression.Call.class)) {
            if (CatalogRouter.hasCatalogPrefix(call.name())) {
                throw new PostgresException(
                        SqlState.UNKNOWN_FUNCTION, "Galena's catalog has no function " + call.name() + ".");
            }
        }
    }
}
