package dev.galena.cli;

import dev.galena.catalog.CatalogJson;
import dev.galena.catalog.SqliteDatabase;
import dev.galena.engine.Sandbox;
import java.time.ZoneId;

/**
 * Initializes SQLite, DuckDB and Jackson on another core, before the main thread comes to each of them. It
 * touches no project.
 */
final class LibraryPreloader {
    private LibraryPreloader() {}

    static void run() {
        SqliteDatabase.loadLibrary();
        try (Sandbox sandbox = new Sandbox(ZoneId.of("UTC"))) {
            sandbox.print(sandbox.parseExpression("sum(amount) + 1"));
            sandbox.kindOf("sum");
        }
        CatalogJson.prepare();
    }
}
