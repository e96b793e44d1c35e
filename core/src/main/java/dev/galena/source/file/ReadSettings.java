package dev.galena.source.file;

import dev.galena.model.TableDefinition;
import dev.galena.model.TableSchema;
import dev.galena.model.time.TimeFormat;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.Optional;

/**
 * Describes the model's settings that affect how files are read. The descriptions go into stored digests, so they are
 * part of the storage format.
 */
public final class ReadSettings {
    private ReadSettings() {}

    /**
     * A column with a description of how it is read. Dialects and notations are left out, since each file's bytes
     * decide them.
     */
    static TableSchema.Column column(SchemaResolver.StoredColumn column, TableDefinition.FileSet files, ZoneId zone) {
        TableDefinition.Csv csv = files.csv();
        SqlType type = column.type();
        String reading = type.name() + " zone=" + zone.getId() + structure(csv);
        if (type.isNumber()) {
            reading += numbers(csv);
        }
        if (ColumnConversion.isTemporal(type)) {
            reading += times(csv);
        }
        if (!csv.header().orElse(true)) {
            reading += " field="
                    + files.columns().keySet().stream().map(Sql::fold).toList().indexOf(Sql.fold(column.name()));
        }
        return new TableSchema.Column(column.name(), type, reading, Optional.empty(), column.partition());
    }

    public static String settings(TableDefinition.Csv csv) {
        return structure(csv) + numbers(csv) + times(csv);
    }

    private static String structure(TableDefinition.Csv csv) {
        return setting("header", csv.header())
                + setting("delimiter", csv.delimiter())
                + setting("nulls", csv.nulls().map(nulls -> Sql.list(nulls, Sql::text)))
                + setting("encoding", csv.encoding().map(Charset::name))
                + setting("skip", csv.skip())
                + setting("totals", csv.totals());
    }

    private static String numbers(TableDefinition.Csv csv) {
        return setting("decimal", csv.decimal());
    }

    private static String times(TableDefinition.Csv csv) {
        return setting("date_format", csv.dateFormat().map(TimeFormat::strptime))
                + setting("timestamp_format", csv.timestampFormat().map(TimeFormat::strptime));
    }

    private static String setting(String name, Optional<?> value) {
        return value.map(given -> " " + name + "=" + Sql.text(given.toString())).orElse("");
    }
}
