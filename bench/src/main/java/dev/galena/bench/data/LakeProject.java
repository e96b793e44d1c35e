package dev.galena.bench.data;

import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.NumberText;
import dev.galena.bench.harness.PlainDuckDb;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A project of the {@code lake} workload: a cube on 100 days, whose rows are the same however many files hold them. */
public final class LakeProject {
    public static final int DAYS = 100;
    public static final LocalDate FIRST_DAY = LocalDate.of(2024, 1, 1);

    private static final String MODEL = """
            tables:
              orders: {path: orders}
            cubes:
              sales:
                from: orders
                time: orders.dt
                dimensions: [orders.shop]
                measures: {orders: count(*), gmv: sum(orders.amount)}
            """;

    /** How a table lists its files. */
    public enum Format {
        PARQUET("plain Parquet"),
        ICEBERG("Iceberg"),
        DELTA("Delta");

        private final String title;

        Format(String title) {
            this.title = title;
        }

        @Override
        public String toString() {
            return title;
        }
    }

    private final String name;
    private final Path folder;
    private final LakeTable table;
    private final PlainDuckDb duck;
    private int appends;

    /** Writes the table: each day has so many files, each with so many copies of {@link LakeFile}'s rows. */
    public LakeProject(BenchRun bench, PlainDuckDb duck, Format format, int filesPerDay, int copies)
            throws IOException {
        this.duck = duck;
        name = format + ", " + NumberText.count((long) DAYS * filesPerDay) + " files";
        BenchRun.progress("generating " + name);
        folder = bench.project("lake-" + format.name().toLowerCase(Locale.ROOT) + "-" + filesPerDay, MODEL);
        table = switch (format) {
            case PARQUET -> files -> {};
            case ICEBERG -> new IcebergLakeTable(orders());
            case DELTA -> new DeltaLakeTable(orders());
        };
        List<LakeFile> files = new ArrayList<>();
        for (int day = 0; day < DAYS; day++) {
            LakeFile first = LakeFile.write(duck, orders(), FIRST_DAY.plusDays(day), copies, "0");
            files.add(first);
            for (int file = 1; file < filesPerDay; file++) {
                files.add(first.link(String.valueOf(file)));
            }
        }
        table.append(files);
    }

    public String name() {
        return name;
    }

    public Path folder() {
        return folder;
    }

    public Path orders() {
        return folder.resolve("orders");
    }

    /** Commits one more file for the last day, and returns the number of its rows. */
    public long appendFile() throws IOException {
        LakeFile file = LakeFile.write(duck, orders(), FIRST_DAY.plusDays(DAYS - 1), 1, "late" + ++appends);
        table.append(List.of(file));
        return file.rows();
    }
}
