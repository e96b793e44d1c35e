package dev.galena.server.postgres.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.galena.sql.Token;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** catalog.sql, and the names that it defines. */
final class CatalogDefinitions {
    /** Prefixes the macros for PostgreSQL's functions, since DuckDB has different functions of the same names. */
    static final String FUNCTION_PREFIX = "postgres_";

    /** Prefixes the tables of information_schema, since DuckDB reserves that schema's name. */
    static final String INFORMATION_SCHEMA_PREFIX = "information_schema_";

    private static final String SCRIPT = read();
    private static final List<String> RELATIONS =
            created(Set.of("table", "view")).toList();
    private static final List<String> FUNCTIONS = created(Set.of("macro"))
            .filter(name -> name.startsWith(FUNCTION_PREFIX))
            .map(name -> name.substring(FUNCTION_PREFIX.length()))
            .toList();

    private CatalogDefinitions() {}

    static String script() {
        return SCRIPT;
    }

    static List<String> relations() {
        return RELATIONS;
    }

    static boolean isFunction(String name) {
        return FUNCTIONS.contains(name);
    }

    private static String read() {
        try (InputStream script = Objects.requireNonNull(CatalogDefinitions.class.getResourceAsStream("catalog.sql"))) {
            return new String(script.readAllBytes(), UTF_8);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    /** The names of the objects of these kinds that the script creates. */
    private static Stream<String> created(Set<String> kinds) {
        List<Token> tokens = Token.of(SCRIPT);
        return IntStream.range(2, tokens.size())
                .filter(index -> tokens.get(index - 2).is("create")
                        && kinds.contains(tokens.get(index - 1).value()))
                .mapToObj(index -> tokens.get(index).value());
    }
}
