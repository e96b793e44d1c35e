package dev.galena.server.postgres.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** catalog.sql, and the names that it defines. */
final class CatalogDefinitions {
    /** Sets PostgreSQL's functions apart from those of DuckDB's that have the same name and another meaning. */
    static final String FUNCTION_PREFIX = "postgres_";

    /** DuckDB keeps the schemas' own names for itself. */
    static final String STANDARD_PREFIX = "information_schema_";

    private static final String SCRIPT = read();
    private static final List<String> RELATIONS = names("CREATE (?:TABLE|VIEW) (\\w+)");
    private static final List<String> FUNCTIONS = names("CREATE MACRO " + FUNCTION_PREFIX + "(\\w+)");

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

    private static List<String> names(String definition) {
        return Pattern.compile(definition)
                .matcher(SCRIPT)
                .results()
                .map(found -> found.group(1))
                .toList();
    }
}
