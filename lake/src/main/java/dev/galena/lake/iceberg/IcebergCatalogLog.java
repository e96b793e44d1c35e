package dev.galena.lake.iceberg;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.lake.log.TableLog;
import dev.galena.lake.log.TableSnapshot;
import dev.galena.lake.log.TableStorage;
import dev.galena.lake.log.TableVersion;
import dev.galena.model.ConnectionDefinition;
import dev.galena.model.HiveTableName;
import dev.galena.plugin.Plugins;
import dev.galena.source.SourceErrors;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Driver;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;

/**
 * The log of a table in an Iceberg catalog. The catalog only says which metadata is current: all files are read with
 * Galena's own credentials. It is opened for each listing, so that no connection is left idle.
 */
public final class IcebergCatalogLog implements TableLog {
    /** Iceberg would wait minutes for a catalog that does not answer. */
    private static final Map<String, String> REST_DEFAULTS = Map.of(
            "rest.client.connection-timeout-ms", "10000",
            "rest.client.socket-timeout-ms", "60000",
            "rest.client.max-retries", "2");

    private final TableStorage storage;
    private final String shown;
    private final ConnectionDefinition.Iceberg connection;
    private final String table;

    /** The snapshots of the versions that are in use. A REST catalog need not keep their metadata in a file. */
    private final Cache<TableVersion, IcebergSnapshot> snapshots =
            Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

    public IcebergCatalogLog(
            TableStorage storage, String shown, ConnectionDefinition.Iceberg connection, String table) {
        this.storage = storage;
        this.shown = shown;
        this.connection = connection;
        this.table = table;
    }

    @Override
    public TableVersion latest(Optional<TableVersion> known) {
        IcebergSnapshot snapshot = TableStorage.reading(shown, connection::redact, this::load);
        TableVersion loaded = snapshot.version("");
        TableVersion version = known.filter(loaded::equals).orElse(loaded);
        snapshots.put(version, snapshot);
        return version;
    }

    @Override
    public TableSnapshot open(TableVersion version) {
        return Objects.requireNonNull(snapshots.getIfPresent(version));
    }

    private IcebergSnapshot load() {
        Map<String, String> properties = connection.properties();
        FileIO io = new StorageFileIO(storage);
        String type = properties.containsKey(CatalogProperties.CATALOG_IMPL)
                ? ""
                : Sql.fold(properties.getOrDefault(
                        CatalogUtil.ICEBERG_CATALOG_TYPE, CatalogUtil.ICEBERG_CATALOG_TYPE_HIVE));
        try {
            return switch (type) {
                case CatalogUtil.ICEBERG_CATALOG_TYPE_REST -> fromRest(properties, io);
                case CatalogUtil.ICEBERG_CATALOG_TYPE_JDBC -> fromJdbc(properties, io);
                case CatalogUtil.ICEBERG_CATALOG_TYPE_HIVE -> fromMetastore(properties);
                default -> fromOther(properties, io);
            };
        } catch (NoSuchTableException | NoSuchNamespaceException absent) {
            throw new GalenaException(
                    ErrorCode.SOURCE_MISSING,
                    "The Iceberg catalog " + connection.name() + " has no table " + table
                            + ". Write its namespace and name, as in web.events.");
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    private IcebergSnapshot fromRest(Map<String, String> properties, FileIO io) throws IOException {
        try (RESTSessionCatalog catalog = new RESTSessionCatalog(
                config -> HTTPClient.builder(config)
                        .uri(config.get(CatalogProperties.URI))
                        .withHeaders(RESTUtil.configHeaders(config))
                        .build(),
                (session, config) -> io)) {
            catalog.initialize(connection.name(), RESTUtil.merge(REST_DEFAULTS, properties));
            return from(catalog.asCatalog(SessionCatalog.SessionContext.createEmpty()), io);
        }
    }

    private IcebergSnapshot fromJdbc(Map<String, String> properties, FileIO io) {
        // Loading a driver registers it. Java does that by itself only for those on the class path.
        ServiceLoader.load(Driver.class, Plugins.loader()).forEach(driver -> {});
        try (JdbcCatalog catalog = new JdbcCatalog(config -> io, null, false)) {
            // Iceberg demands a warehouse, though only new tables use it.
            catalog.initialize(
                    connection.name(),
                    RESTUtil.merge(Map.of(CatalogProperties.WAREHOUSE_LOCATION, "unused"), properties));
            return from(catalog, io);
        }
    }

    /** Hive's client is in the Spark JVM. */
    private IcebergSnapshot fromMetastore(Map<String, String> properties) {
        HiveTableName name = HiveTableName.parse(table).orElseThrow(() -> new NoSuchTableException("%s", table));
        String metadataFile = storage.context()
                .remote()
                .orElseThrow()
                .metastore()
                .tableParameters(Optional.ofNullable(properties.get(CatalogProperties.URI)), name)
                .get("metadata_location");
        if (metadataFile == null) {
            throw SourceErrors.unreadable(shown, "it is not an Iceberg table. Read it with `hive: " + table + "`.");
        }
        return IcebergSnapshot.read(shown, storage, metadataFile);
    }

    private IcebergSnapshot fromOther(Map<String, String> properties, FileIO io) throws IOException {
        Catalog catalog = CatalogUtil.buildIcebergCatalog(connection.name(), properties, new Configuration());
        try {
            return from(catalog, io);
        } finally {
            if (catalog instanceof Closeable closeable) {
                closeable.close();
            }
        }
    }

    private IcebergSnapshot from(Catalog catalog, FileIO io) {
        if (!(catalog.loadTable(TableIdentifier.parse(table)) instanceof HasTableOperations loaded)) {
            throw SourceErrors.unreadable(shown, "it is one of Iceberg's metadata tables. Name the table itself.");
        }
        return new IcebergSnapshot(shown, loaded.operations().current(), io);
    }
}
