package dev.galena.source.hive;

import dev.galena.model.HiveTableName;
import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.source.Connector;
import dev.galena.source.SourceContext;
import dev.galena.source.file.FileContext;
import java.util.function.Predicate;

/** Reads the tables of a Hive metastore. A file's location starts with the table's name, wherever the file lies. */
public final class HiveConnector implements Connector {
    @Override
    public boolean supports(TableDefinition table) {
        return table.origin() instanceof TableDefinition.Hive;
    }

    private static HiveTableName hiveName(TableDefinition table) {
        return ((TableDefinition.Hive) table.origin()).name();
    }

    @Override
    public Session open(SourceContext source) {
        FileContext context = FileContext.of(source);
        return table -> {
            HiveTableLister hive = new HiveTableLister(context, table.name(), hiveName(table));
            return members -> hive.list();
        };
    }

    @Override
    public Predicate<String> locations(Model model, TableDefinition table) {
        String prefix = hiveName(table) + "/";
        return location -> location.startsWith(prefix);
    }

    @Override
    public boolean overlaps(Model model, TableDefinition table, TableDefinition other) {
        return supports(other)
                && hiveName(table).toString().equals(hiveName(other).toString());
    }
}
