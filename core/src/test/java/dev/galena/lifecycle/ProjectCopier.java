package dev.galena.lifecycle;

import dev.galena.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Gives each test its own copy of a shop that was built once. */
final class ProjectCopier {
    private ProjectCopier() {}

    static Project copy(Path built, Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(built)) {
            for (Path file : files.skip(1).toList()) {
                Files.copy(file, folder.resolve(built.relativize(file)));
            }
        }
        return new Project(folder)
                .view("orders", "FROM '@/orders/*/*.parquet'")
                .view("categories", "FROM '@/categories.parquet'")
                .view("regions", "FROM '@/regions.parquet'");
    }
}
