package dev.galena.lake.tables;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/** Iceberg's own REST catalog servlet on the loopback address, over a catalog in SQLite. It asks for a token. */
final class RestCatalogServer implements AutoCloseable {
    /** The build sets it, since galena.yaml takes a token only from the environment. */
    static final String TOKEN = System.getenv("GALENA_TEST_TOKEN");

    private final JdbcCatalog catalog = new JdbcCatalog();
    private final Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
    private final String uri;

    RestCatalogServer(Path folder) throws Exception {
        Files.createDirectories(folder);
        catalog.setConf(new Configuration());
        catalog.initialize(
                "backend", Map.of("uri", "jdbc:sqlite:" + folder.resolve("catalog.db"), "warehouse", "file:" + folder));
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(
                new RESTCatalogServlet(new RESTCatalogAdapter(catalog)) {
                    @Override
                    protected void service(HttpServletRequest request, HttpServletResponse response)
                            throws ServletException, IOException {
                        if (("Bearer " + TOKEN).equals(request.getHeader("Authorization"))) {
                            super.service(request, response);
                        } else {
                            response.setStatus(HttpServletResponse.SC_UNAUTHORIZED);
                        }
                    }
                },
                "/*");
        server.setHandler(context);
        server.start();
        uri = "http://127.0.0.1:" + server.getURI().getPort();
    }

    String uri() {
        return uri;
    }

    void stop() throws Exception {
        server.stop();
    }

    @Override
    public void close() throws Exception {
        stop();
        catalog.close();
    }
}
