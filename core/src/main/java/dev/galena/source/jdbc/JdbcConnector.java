package dev.galena.source.jdbc;

import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.model.TableDefinition.DatabaseTable;
import dev.galena.source.Connector;
import dev.galena.source.CopyLocation;
import dev.galena.source.SourceContext;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Reads the tables of a database from their copies. Only a refresh of the copies connects to the database. */
public final class JdbcConnector implements Connector {
    @Override
    public boolean supports(TableDefinition table) {
        return table.origin() instanceof DatabaseTable;
    }

    static DatabaseTable origin(TableDefinition table) {
        return (DatabaseTable) table.origin();
    }

    /** The table's name in locations. */
    static String qualifiedName(DatabaseTable table) {
        return Sql.fold(table.connection().name()) + "/" + table.table().value();
    }

    @Override
    public Optional<String> copiedFrom(TableDefinition table) {
        return Optional.of(origin(table).connection().name());
    }

    @Override
    public Session open(SourceContext context) {
        return new JdbcSession(context);
    }

    @Override
    public Predicate<String> locations(Model model, TableDefinition table) {
        Set<String> names = model.tables().stream()
                .filter(other -> overlaps(model, table, other))
                .map(other -> qualifiedName(origin(other)))
                .collect(Collectors.toSet());
        return location -> CopyLocation.parse(location)
                .filter(copy -> names.contains(copy.table()))
                .isPresent();
    }

    /** A name without a schema may stand for the table of any schema. */
    @Override
    public boolean overlaps(Model model, TableDefinition table, TableDefinition other) {
        if (!supports(other)) {
            return false;
        }
        DatabaseTable first = origin(table);
        DatabaseTable second = origin(other);
        return address(first).equals(address(second))
                && lastParts(first, second).equals(lastParts(second, first));
    }

    private static String address(DatabaseTable table) {
        return table.connection().url().replaceFirst("(?s)\\?.*", "");
    }

    /** As many parts of a table's name as the other's has too. */
    private static List<String> lastParts(DatabaseTable table, DatabaseTable other) {
        List<String> parts = table.table().parts().stream()
                .map(part -> Sql.fold(part.text()))
                .toList();
        return parts.subList(Math.max(0, parts.size() - other.table().parts().size()), parts.size());
    }
}
