package dev.galena.bench.data;

import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;

/**
 * A Parquet file of the {@code lake} workload, which holds the same 100 rows of one day some number of times.
 *
 * @param copies how many times it holds them
 */
public record LakeFile(Path path, LocalDate date, int copies) {
    public static final int DISTINCT_ROWS = 100;
    public static final int SHOPS = 20;

    /** Writes a file in the day's folder of a table. */
    public static LakeFile write(PlainDuckDb duck, Path table, LocalDate date, int copies, String name)
            throws IOException {
        Path path = Files.createDirectories(table.resolve("dt=" + date)).resolve(name + ".parquet");
        duck.execute("""
                COPY (SELECT DATE '%s' AS dt, (i %% %d)::INTEGER AS shop, i AS amount FROM range(%d) t(i), range(%d))
                TO %s (FIELD_IDS {dt: 1, shop: 2, amount: 3})
                """.formatted(date, SHOPS, DISTINCT_ROWS, copies, Sql.text(path.toString())));
        return new LakeFile(path, date, copies);
    }

    /** A hard link beside this file, which is much faster to make than another file. */
    public LakeFile link(String name) throws IOException {
        return new LakeFile(Files.createLink(path.resolveSibling(name + ".parquet"), path), date, copies);
    }

    public long rows() {
        return (long) DISTINCT_ROWS * copies;
    }

    long bytes() {
        return path.toFile().length();
    }
}
