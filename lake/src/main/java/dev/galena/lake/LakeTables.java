package dev.galena.lake;

import dev.galena.lake.delta.DeltaLog;
import dev.galena.lake.iceberg.IcebergCatalogLog;
import dev.galena.lake.iceberg.IcebergFolderLog;
import dev.galena.lake.log.TableStorage;
import dev.galena.model.ConnectionDefinition;
import dev.galena.source.Connector;
import dev.galena.source.SourceContext;
import dev.galena.source.lake.IcebergCatalogConnector;
import dev.galena.source.lake.LakePath;
import dev.galena.source.lake.LakeReader;
import dev.galena.source.path.TableFormat;

/** Gives each Iceberg or Delta Lake table its log. It loads neither format's library until a log is read. */
public final class LakeTables implements LakeReader {
    @Override
    public Connector.Lister lister(SourceContext context, String name, LakePath path) {
        TableStorage storage = new TableStorage(context, path.folder());
        return new LakeLister(
                name,
                path.table(),
                storage,
                path.format() == TableFormat.DELTA
                        ? new DeltaLog(storage, path.table())
                        : new IcebergFolderLog(storage, path.table(), path.metadataFile()));
    }

    @Override
    public Connector.Lister lister(
            SourceContext context, String name, ConnectionDefinition.Iceberg catalog, String table) {
        TableStorage storage = new TableStorage(context, "");
        String shown = IcebergCatalogConnector.qualifiedName(catalog, table);
        return new LakeLister(name, shown, storage, new IcebergCatalogLog(storage, shown, catalog, table));
    }
}
