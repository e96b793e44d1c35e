package dev.galena.spark;

import dev.galena.query.Route;
import dev.galena.testing.Project;
import dev.galena.testing.Shop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The shop of core's tests, with days of several files. */
final class Shops {
    /** Every kind of state, and both kinds of dictionary. */
    static final String TOTALS = """
            SELECT c.department, r.city, count(*), sum(o.amount), min(o.amount), max(o.ts), count(DISTINCT o.buyer),
                count(DISTINCT o.product_id), stddev(o.amount), sum(o.amount) FILTER (WHERE o.amount > 50)
            FROM orders o LEFT JOIN categories c ON o.category_id = c.category_id LEFT JOIN regions r ON o.region_id = r.region_id
            GROUP BY ALL""";

    static final String DAILY =
            "SELECT dt, channel, count(*), sum(amount), count(DISTINCT buyer) FROM orders GROUP BY ALL";

    private Shops() {}

    static String model(String settings, String engine) {
        return settings + Shop.MODEL + "    cuboids: [{include: [channel, city], max: 1}]\n    engine: " + engine
                + "\n";
    }

    /** Gives a day this many more files of 200 rows. */
    static void addFiles(Project project, String day, int count) {
        for (int version = 1; version <= count; version++) {
            Shop.writeDay(project, day, version);
            move(project.path("orders/dt=" + day + "/part.parquet"), "part-" + version + ".parquet");
        }
        Shop.writeDay(project, day, 0);
    }

    private static void move(Path file, String name) {
        try {
            Files.move(file, file.resolveSibling(name), StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    static void assertServed(Project project) {
        project.assertQuery(Route.CUBE, TOTALS);
        project.assertQuery(Route.CUBE, DAILY);
    }

    /** How often each period has been committed. */
    static Map<String, Long> commits(Project project) {
        return project.galena().history("sales").stream()
                .filter(event -> event.action().equals("built"))
                .collect(Collectors.groupingBy(event -> event.range().toString(), Collectors.counting()));
    }

    /** The files in the cubes' folders of a warehouse. */
    static List<Path> storedFiles(Project project) {
        try (Stream<Path> files = Files.walk(project.path("warehouse/cubes"))) {
            return files.filter(Files::isRegularFile).toList();
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }
}
