package dev.galena.source;

import dev.galena.model.TableDefinition;
import java.util.List;
import java.util.ServiceLoader;

/** The connectors on the class path. */
public final class Connectors {
    private static final List<Connector> ALL =
            ServiceLoader.load(Connector.class, Connector.class.getClassLoader()).stream()
                    .map(ServiceLoader.Provider::get)
                    .toList();

    private Connectors() {}

    /** The connector that reads a table. */
    public static Connector of(TableDefinition table) {
        return ALL.stream()
                .filter(connector -> connector.supports(table))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No connector reads the table " + table.name()
                        + ". The class path must keep Galena's files in META-INF/services."));
    }
}
