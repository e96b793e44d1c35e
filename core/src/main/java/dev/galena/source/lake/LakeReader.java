package dev.galena.source.lake;

import dev.galena.model.ConnectionDefinition;
import dev.galena.plugin.Plugins;
import dev.galena.source.Connector;
import dev.galena.source.SourceContext;

/** Reads Iceberg and Delta Lake tables. The {@code lake} module implements it. */
public interface LakeReader {
    /** Loads the module. */
    static LakeReader load(String table) {
        return Plugins.require(LakeReader.class, "The table \"" + table + "\"");
    }

    /** Lists a table that lies at a path. The name is the table's in the model. */
    Connector.Lister lister(SourceContext context, String name, LakePath path);

    /** Lists a table of an Iceberg catalog. It does no I/O. */
    Connector.Lister lister(SourceContext context, String name, ConnectionDefinition.Iceberg catalog, String table);
}
