package dev.galena.model;

import java.util.Map;
import java.util.Optional;

/** One entry under {@code connections}, with its variables filled in. Its {@code toString} gives only its name. */
public sealed interface ConnectionDefinition {
    String name();

    Secrets secrets();

    /** Masks this connection's secrets. Every message from a driver or a catalog must pass through it. */
    default String redact(String message) {
        return secrets().redact(message);
    }

    /** A database that is reached over JDBC. */
    record Jdbc(String name, String url, Optional<String> user, Optional<String> password, Secrets secrets)
            implements ConnectionDefinition {
        @Override
        public String toString() {
            return "connection " + name;
        }
    }

    /** An Iceberg catalog of this name, with Iceberg's own catalog properties. */
    record Iceberg(String name, Map<String, String> properties, Secrets secrets) implements ConnectionDefinition {
        @Override
        public String toString() {
            return "connection " + name;
        }
    }
}
