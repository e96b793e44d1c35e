package dev.galena.source.file;

import dev.galena.model.TableDefinition;
import dev.galena.source.Connector;
import dev.galena.source.ListedTable;
import dev.galena.source.TableRows;
import dev.galena.source.lake.LakePath;
import dev.galena.source.lake.LakeReader;
import dev.galena.sql.GalenaException;
import java.util.List;
import java.util.Optional;

/** Lists a table that has a {@code path}: as an Iceberg or Delta Lake table if it is one, and otherwise as plain files. */
final class PathLister implements Connector.Lister {
    private final FileContext context;
    private final String name;
    private final TableDefinition.FileBased origin;
    private Optional<LakePath> lake = Optional.empty();
    private Connector.Lister lister;
    private boolean known;

    PathLister(FileContext context, String name, TableDefinition.FileBased origin) {
        this.context = context;
        this.name = name;
        this.origin = origin;
        lister = plainFiles();
    }

    /** A folder may become a table, or cease to be one. The old lister then fails, and the path is looked at again. */
    @Override
    public TableRows list(List<ListedTable> members) {
        boolean wasKnown = known;
        if (!wasKnown) {
            recognise();
        }
        try {
            return lister.list(members);
        } catch (GalenaException fault) {
            if (wasKnown && fault.code().isUnreadableTable() && recognise()) {
                return lister.list(members);
            }
            throw fault;
        }
    }

    /** Returns whether the path now holds another kind of table. */
    private boolean recognise() {
        Optional<LakePath> found = LakePath.find(context.source(), origin.files());
        boolean changed = !found.equals(lake);
        if (changed) {
            lister = found.map(this::lakeTable).orElseGet(this::plainFiles);
            lake = found;
        }
        known = true;
        return changed;
    }

    private Connector.Lister lakeTable(LakePath path) {
        path.requireNoFileSettings(origin.files(), origin.corrections().isPresent());
        return LakeReader.load(name).lister(context.source(), name, path);
    }

    private Connector.Lister plainFiles() {
        FileTableLister files = new FileTableLister(context, name, origin);
        return members -> files.list();
    }
}
