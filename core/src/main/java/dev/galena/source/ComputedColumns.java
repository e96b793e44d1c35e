package dev.galena.source;

import dev.galena.model.LocatedText;
import dev.galena.model.TableDefinition;
import dev.galena.model.TableSchema;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.ExpressionNormalizer;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks a table's computed columns, and rewrites each so that it uses only stored columns. */
final class ComputedColumns {
    private ComputedColumns() {}

    static TableSchema addTo(List<TableSchema.Column> stored, TableDefinition table, SourceContext context) {
        List<TableSchema.Column> columns = new ArrayList<>(stored);
        table.computed().forEach((name, text) -> {
            TableSchema known = new TableSchema(List.copyOf(columns));
            if (known.find(name).isPresent()) {
                throw text.position()
                        .error("The table \"" + table.name() + "\" already has a column \"" + name
                                + "\". Give the computed one another name.");
            }
            columns.add(text.position().locateErrors(() -> bind(name, text, known, table, context)));
        });
        return new TableSchema(List.copyOf(columns));
    }

    private static TableSchema.Column bind(
            String name, LocatedText text, TableSchema known, TableDefinition table, SourceContext context) {
        Dialect dialect = context.engine().dialect();
        Expression written = dialect.parseExpression(text.value());
        if (written instanceof Expression.Named) {
            throw text.position().error("The computed column \"" + name + "\" is named by its key. Remove the alias.");
        }
        Expression expression =
                ExpressionNormalizer.normalize(written.replaceColumns(column -> inline(column, known, table, text)));
        Optional<Expression> impure = dialect.firstImpurePart(expression);
        if (impure.isPresent()) {
            throw text.position()
                    .error(
                            "The computed column \"" + name + "\" must depend on its own row alone, but "
                                    + dialect.print(impure.get())
                                    + " is an aggregate, a window, a subquery or an unknown function, or reads the clock or chance.");
        }
        SqlType found = dialect.typeOf(
                expression, column -> known.require(column.name()).type());
        SqlType type = found.name().equals("\"NULL\"") ? SqlType.INTEGER : found;
        List<String> inputs = expression.columns().stream()
                .map(column -> known.require(column.name()).reading())
                .toList();
        String reading = type + " zone=" + context.model().zone().getId() + " " + ExpressionNormalizer.text(expression)
                + " of(" + Sql.list(inputs, Sql::text) + ")";
        return new TableSchema.Column(name, type, reading, Optional.of(expression), false);
    }

    private static Expression inline(
            Expression.Column reference, TableSchema known, TableDefinition table, LocatedText text) {
        List<String> path = reference.path();
        if (path.size() > 1 && known.find(path.get(0)).isEmpty() && Sql.sameName(path.get(0), table.name())) {
            path = path.subList(1, path.size());
        }
        String name = path.get(0);
        TableSchema.Column column = known.find(name).orElseThrow(() -> unknown(name, known, table, text));
        Expression value = column.computed().orElse(new Expression.Column(column.name()));
        for (String field : path.subList(1, path.size())) {
            value = Expression.Call.of("struct_extract", value, Expression.Literal.of(field));
        }
        return value;
    }

    private static GalenaException unknown(String name, TableSchema known, TableDefinition table, LocatedText text) {
        if (table.computed().keySet().stream().anyMatch(later -> Sql.sameName(later, name))) {
            return text.position().error("The computed column \"" + name + "\" must be defined above its first use.");
        }
        return text.position()
                .error("The table \"" + table.name() + "\" has no column \"" + name + "\"."
                        + NameSuggestions.didYouMean(name, known.names()));
    }
}
