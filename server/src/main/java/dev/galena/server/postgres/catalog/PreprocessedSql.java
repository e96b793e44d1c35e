package dev.galena.server.postgres.catalog;

import dev.galena.engine.Sandbox;
import dev.galena.server.postgres.types.BoundParameter;
import dev.galena.server.postgres.types.Placeholders;
import dev.galena.sql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Prepares a catalog query for DuckDB's parser. It removes the PostgreSQL syntax that DuckDB would misread, such as
 * COLLATE and OPERATOR(), and replaces parameters with literals.
 *
 * @param namesCatalog whether anything in it was qualified with {@code pg_catalog}
 */
record PreprocessedSql(String sql, boolean namesCatalog) {
    /** Without arguments, the parameters stay. */
    static PreprocessedSql of(String sql, Optional<List<BoundParameter>> arguments) {
        List<Token> written = Token.of(sql);
        List<Token> tokens = withoutQualifiers(written);
        StringBuilder text = new StringBuilder();
        int end = 0;
        for (int position = 0; position < tokens.size(); position++) {
            Token token = tokens.get(position);
            text.append(token.start() > end ? " " : "");
            if (token.is("collate") && position + 1 < tokens.size()) {
                // Drops the clause, since the catalog orders all text by its bytes.
                position++;
            } else if (token.is("operator")
                    && position + 1 < tokens.size()
                    && tokens.get(position + 1).is("(")) {
                text.append(' ');
                for (position += 2;
                        position < tokens.size() - 1 && !tokens.get(position).is(")");
                        position++) {
                    text.append(tokens.get(position).text());
                }
                text.append(' ');
            } else if (token.is("oid")
                    && position + 2 < tokens.size()
                    && tokens.get(position + 1).is("[")
                    && tokens.get(position + 2).is("]")) {
                // Only the catalog has this type, so the translator would refuse to cast an array to it.
                text.append("int8");
            } else if (token.kind() == Token.Kind.PARAMETER && arguments.isPresent()) {
                text.append(Placeholders.argument(token, arguments.get()).literal());
            } else {
                text.append(token.text());
            }
            end = position < tokens.size() ? tokens.get(position).end() : end;
            Sandbox.requireShort(text.length());
        }
        return new PreprocessedSql(text.toString(), tokens.size() < written.size());
    }

    /**
     * Removes the catalog's schema names from functions and types. Tables keep theirs, which tells them from the
     * model's tables.
     */
    private static List<Token> withoutQualifiers(List<Token> tokens) {
        List<Token> kept = new ArrayList<>();
        for (int position = 0; position < tokens.size(); position++) {
            Token token = tokens.get(position);
            boolean qualifier = token.isName()
                    && position + 2 < tokens.size()
                    && tokens.get(position + 1).is(".");
            String name = qualifier ? tokens.get(position + 2).value() : "";
            boolean called =
                    position + 3 < tokens.size() && tokens.get(position + 3).is("(");
            if (qualifier
                    && ((token.value().equals("pg_catalog") && (called || !name.startsWith("pg_")))
                            || (token.value().equals("information_schema") && called))) {
                position++;
            } else {
                kept.add(token);
            }
        }
        return kept;
    }
}
