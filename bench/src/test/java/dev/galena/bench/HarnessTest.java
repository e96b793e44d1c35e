package dev.galena.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.bench.data.DashboardQueries;
import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.BenchRun;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.LatencySamples;
import dev.galena.bench.harness.MarkdownReport;
import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.bench.harness.RandomLiterals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the parts of the harness that the reported figures depend on. */
class HarnessTest {
    @Test
    void rowsMayComeInAnyOrderButMustBeTheSame() {
        try (PlainDuckDb duck = new PlainDuckDb()) {
            ComparableResult expected = duck.query("FROM (VALUES ('a', 1.50, 0.3::DOUBLE), ('b', 2.00, NULL))");
            duck.query("FROM (VALUES ('b', 2.00, NULL), ('a', 1.50, 0.1::DOUBLE + 0.2::DOUBLE))")
                    .requireSame(expected, "");
            for (String wrong : List.of(
                    "FROM (VALUES ('a', 1.51, 0.3::DOUBLE), ('b', 2.00, NULL))",
                    "FROM (VALUES ('a', 1.50, 0.3001::DOUBLE), ('b', 2.00, NULL))",
                    "FROM (VALUES ('a', 1.50, 0.3::DOUBLE), ('b', 2.00, 0))",
                    "FROM (VALUES ('a', 1.50, 0.3::DOUBLE))",
                    "FROM (VALUES ('a', 1.50, 0.3::DOUBLE), ('b', 2.00, NULL)) AS renamed(x)")) {
                assertThatThrownBy(() -> duck.query(wrong).requireSame(expected, wrong))
                        .hasMessageStartingWith("Wrong answer");
            }
        }
    }

    @Test
    void percentilesGoByNearestRank() {
        LatencySamples samples = new LatencySamples();
        LongStream.rangeClosed(1, 200).forEach(value -> samples.add(201 - value));
        assertThat(samples.median()).isEqualTo(100);
        assertThat(samples.percentile(99)).isEqualTo(198);
        assertThat(samples.percentile(100)).isEqualTo(200);
    }

    @Test
    void dashboardStatementsDoNotRepeat() {
        for (BenchQuery query : DashboardQueries.ALL) {
            RandomLiterals literals = RandomLiterals.varied(1);
            assertThat(Stream.generate(() -> literals.statement(query)).limit(400))
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void warmUpNeverDrawsATimedStatementAndRepeatsAreCounted() {
        BenchQuery query = new BenchQuery("few", "", literals -> "SELECT " + literals.between(1, 20));
        RandomLiterals timed = RandomLiterals.varied(1);
        RandomLiterals warmUp = RandomLiterals.warmUp(1);
        List<String> statements = Stream.generate(() -> timed.statement(query))
                .limit(30)
                .distinct()
                .toList();
        assertThat(timed.repeats()).isEqualTo(30 - statements.size());
        assertThat(Stream.generate(() -> warmUp.statement(query)).limit(100)).doesNotContainAnyElementsOf(statements);
    }

    @Test
    void dataIsKeptUntilItsSignatureChanges(@TempDir Path folder) throws IOException {
        BenchRun bench = new BenchRun(folder, 1, false, new MarkdownReport(System.out));
        Path first = bench.source("data", "one", target -> Files.createDirectory(target.resolve("first")));
        bench.source("data", "one", target -> Files.createFile(target.resolve("again")));
        assertThat(first.toFile().list()).containsExactly("first");
        bench.source("data", "two", target -> Files.createFile(target.resolve("second")));
        assertThat(first.toFile().list()).containsExactly("second");
    }
}
