package dev.galena.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.sql.Sql;
import dev.galena.testing.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples of docs/metrics.md. */
class MetricsDocsTest {
    @Test
    void theExamplesOfTheDocsGiveWhatTheyShow(@TempDir Path folder) throws IOException {
        List<MatchResult> blocks = Pattern.compile("(?s)```(\\w+)\n(.*?)```")
                .matcher(Files.readString(Path.of("../docs/metrics.md")))
                .results()
                .toList();
        try (Project own = new Project(folder)) {
            own.model(blocks.get(0).group(2))
                    .text("orders.csv", blocks.get(1).group(2))
                    .sync();
            List<Integer> queries = IntStream.range(0, blocks.size())
                    .filter(i -> blocks.get(i).group(1).equals("sql"))
                    .boxed()
                    .toList();
            assertThat(queries).hasSize(5);
            for (int i : queries) {
                assertThat(own.query(blocks.get(i).group(2)).rows().stream()
                                .map(row -> Sql.list(row, value -> Objects.toString(value, "NULL"))))
                        .containsExactlyElementsOf(blocks.get(i + 1)
                                .group(2)
                                .lines()
                                .skip(1)
                                .map(line -> line.replaceAll(" +", ", "))
                                .toList());
            }
        }
    }
}
