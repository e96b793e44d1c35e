package dev.galena.cli.output;

import dev.galena.sql.Sql;

/** The values of {@code --format}. */
public enum OutputFormat {
    TABLE,
    JSON,
    CSV;

    @Override
    public String toString() {
        return Sql.fold(name());
    }
}
