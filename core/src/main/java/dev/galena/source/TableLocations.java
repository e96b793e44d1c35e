package dev.galena.source;

import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Tells where tables lie from the model alone, without listing them. See {@link Connector} for what a location is. */
public final class TableLocations {
    private TableLocations() {}

    /** A table that lies in a local folder, given by its real path, or that would include a new file below it. */
    public static Optional<String> tableAt(Model model, Path folder, Path file) {
        return model.tables().stream()
                .filter(table -> Connectors.of(table).overlapsFolder(model, table, folder, file))
                .map(TableDefinition::name)
                .findFirst();
    }

    /** Tells whether a location would belong to a table. The location need not exist any more. */
    public static Predicate<String> includedIn(Model model, String name) {
        TableDefinition table = model.table(name).orElseThrow();
        return Connectors.of(table).locations(model, table);
    }

    /** Whether two tables may hold the same rows. A name that is not in the model overlaps nothing. */
    public static boolean overlap(Model model, String first, String second) {
        return model.table(first)
                .filter(table -> model.baseTables(second).stream()
                        .anyMatch(other -> Connectors.of(table).overlaps(model, table, other)))
                .isPresent();
    }

    /** See {@link Connector#digestFactors}. */
    public static List<Long> digestFactors(Model model, String name) {
        TableDefinition table = model.table(name).orElseThrow();
        return Connectors.of(table).digestFactors(model, table);
    }
}
