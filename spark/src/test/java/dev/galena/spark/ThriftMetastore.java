package dev.galena.spark;

import dev.galena.testing.Background;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.server.TServer;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's own metastore on Derby, in this JVM. Hive's main class would listen on every address, not only loopback. */
final class ThriftMetastore implements AutoCloseable {
    private final Path folder;
    private final HiveMetaStore.HMSHandler handler;
    private final TServerSocket socket;
    private final TServer server;

    ThriftMetastore(Path folder) throws TException {
        this.folder = folder;
        System.setProperty(
                "derby.stream.error.file", Path.of("target", "derby.log").toString());
        HiveConf settings = new HiveConf();
        settings.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:thrift;create=true");
        settings.set("datanucleus.schema.autoCreateAll", "true");
        settings.set("hive.metastore.schema.verification", "false");
        settings.set("hive.metastore.warehouse.dir", folder.toUri().toString());
        handler = new HiveMetaStore.HMSHandler("test", settings, true);
        socket = new TServerSocket(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        server = new TThreadPoolServer(
                new TThreadPoolServer.Args(socket).processor(new ThriftHiveMetastore.Processor<>(handler)));
        Background.run(server::serve);
    }

    String uri() {
        return "thrift://127.0.0.1:" + socket.getServerSocket().getLocalPort();
    }

    /** Creates or replaces a table of the default database. */
    void put(String name, Map<String, String> parameters) throws TException {
        if (handler.get_all_tables("default").contains(name)) {
            handler.drop_table("default", name, false);
        }
        StorageDescriptor storage = new StorageDescriptor();
        storage.setCols(List.of(new FieldSchema("id", "bigint", null)));
        storage.setLocation(folder.resolve(name).toUri().toString());
        storage.setSerdeInfo(new SerDeInfo(name, "org.apache.iceberg.mr.hive.HiveIcebergSerDe", Map.of()));
        Table table = new Table();
        table.setDbName("default");
        table.setTableName(name);
        table.setTableType("EXTERNAL_TABLE");
        table.setSd(storage);
        table.setParameters(new HashMap<>(parameters));
        handler.create_table(table);
    }

    @Override
    public void close() {
        server.stop();
    }
}
