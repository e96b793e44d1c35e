package dev.galena.source.file;

import dev.galena.engine.Engine;
import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.source.FileBatches;
import dev.galena.source.SourceErrors;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.util.List;

/** Finds the first row of a file that holds a bad value. It reads the file again, so it is only for error messages. */
final class BadValueLocator {
    private BadValueLocator() {}

    /** Describes the first value of a column that contains a pattern, as in {@code line 3 has '1,200'}. */
    static String firstMatch(Engine engine, DataFile file, String column, String pattern) {
        int position = file.layout().positionOf(column).orElseThrow();
        return FileBatches.query(
                        engine,
                        numbered(file, position)
                                .map(rows -> "FROM (" + rows + ") WHERE regexp_matches(" + FileLayout.alias(position)
                                        + ", " + Sql.text(pattern) + ") ORDER BY number LIMIT 1"),
                        row -> file.layout().fileFormat().describeRow(file, row.getLong(1)) + " has "
                                + Sql.text(row.getString(2)))
                .stream()
                .findFirst()
                .orElse("it has such values");
    }

    /** The first line on which a column's conversion fails. */
    static String firstFailure(Engine engine, DataFile file, String column, ColumnConversion conversion) {
        try (Session session = engine.session()) {
            session.materialize(
                    "numbered",
                    session.declare(
                            numbered(file, file.layout().positionOf(column).orElseThrow())));
            long low = 1;
            long high = file.rows();
            while (low < high) {
                long middle = (low + high) / 2;
                try {
                    session.materialize(
                            "proof",
                            "SELECT max(hash(" + conversion.sql() + ")) FROM numbered WHERE number BETWEEN " + low
                                    + " AND " + middle);
                    low = middle + 1;
                } catch (GalenaException fault) {
                    if (!SourceErrors.mayComeFromData(fault)) {
                        throw fault;
                    }
                    high = middle;
                }
            }
            return file.layout().fileFormat().describeRow(file, low);
        }
    }

    private static SqlWithFiles numbered(DataFile file, int position) {
        return file.layout()
                .read(List.of(file.source()))
                .map(from -> "SELECT row_number() OVER () AS number, " + FileLayout.alias(position) + " FROM " + from);
    }
}
