package dev.galena.source.lake;

import dev.galena.engine.Session;
import dev.galena.model.ConnectionDefinition;
import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.source.Connector;
import dev.galena.source.LoggedLocation;
import dev.galena.source.SourceContext;
import java.util.function.Predicate;

/** Reads the tables of Iceberg catalogs. */
public final class IcebergCatalogConnector implements Connector {
    @Override
    public boolean supports(TableDefinition table) {
        return table.origin() instanceof TableDefinition.IcebergTable;
    }

    private static TableDefinition.IcebergTable origin(TableDefinition table) {
        return (TableDefinition.IcebergTable) table.origin();
    }

    /** A table's name in messages and locations. */
    public static String qualifiedName(ConnectionDefinition.Iceberg catalog, String table) {
        return catalog.name() + "." + table;
    }

    private static String qualifiedName(TableDefinition table) {
        return qualifiedName(origin(table).connection(), origin(table).table());
    }

    @Override
    public Session open(SourceContext context) {
        return table -> LakeReader.load(table.name())
                .lister(
                        context,
                        table.name(),
                        origin(table).connection(),
                        origin(table).table());
    }

    @Override
    public Predicate<String> locations(Model model, TableDefinition table) {
        return location -> LoggedLocation.parse(location)
                .filter(logged -> logged.position().table().equals(qualifiedName(table)))
                .isPresent();
    }

    @Override
    public boolean overlaps(Model model, TableDefinition table, TableDefinition other) {
        return supports(other) && qualifiedName(table).equals(qualifiedName(other));
    }
}
