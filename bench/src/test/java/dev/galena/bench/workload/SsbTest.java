package dev.galena.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.bench.data.SsbData;
import dev.galena.bench.data.SsbQuery;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.RandomLiterals;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SsbTest {
    @Test
    void allThirteenQueriesComeFromCubes(@TempDir Path project) throws IOException {
        Path data = Files.createDirectory(project.resolve("data"));
        new SsbData(0.02).write(data);
        // The published literals name no month before 1993 in particular, and each month costs a build in every cube.
        try (Stream<Path> months = Files.list(data.resolve("lineorder"))) {
            for (Path month : months.toList()) {
                if (!month.getFileName().toString().matches("(1993-06|1994-0[12]|1997-12|1998-01).*")) {
                    Files.delete(month);
                }
            }
        }
        Files.writeString(project.resolve("galena.yaml"), SsbWorkload.model());
        try (Galena galena = Galena.open(project);
                PlainDuckDb source = SsbData.parquet(data)) {
            galena.sync().requireSuccess();
            assertThat(SsbQuery.all()).hasSize(13);
            for (SsbQuery query : SsbQuery.all()) {
                assertFromCube(galena, source, query.sql(query.published()));
                // So little data leaves some published queries without rows, which proves little.
                RandomLiterals literals = RandomLiterals.varied(1);
                String withRows = Stream.generate(() -> literals.statement(query.toBenchQuery()))
                        .limit(500)
                        .filter(sql -> source.query(sql).values().stream().anyMatch(row -> !row.contains(null)))
                        .findFirst()
                        .orElseThrow();
                assertFromCube(galena, source, withRows);
            }
        }
    }

    private static void assertFromCube(Galena galena, PlainDuckDb source, String sql) {
        QueryResult answer = galena.query(sql);
        assertThat(answer.route()).as("%s: %s", sql, answer.plan()).isEqualTo(Route.CUBE);
        assertThat(ComparableResult.of(answer)).as(sql).isEqualTo(source.query(sql));
    }
}
