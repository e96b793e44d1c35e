package dev.galena.cuboid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.query.Route;
import dev.galena.testing.Project;
import dev.galena.testing.Shop;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AggregationGroupsTest {
    private static Project project;

    @BeforeAll
    static void makeProject(@TempDir Path folder) {
        project = FactFixture.create(
                folder, 1, 10, IntStream.generate(() -> 2).limit(60).toArray());
    }

    @AfterAll
    static void close() {
        project.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [{include: [d0, d1]}]                             | d0, d1, d0 d1
            [{include: [DT, D0], mandatory: [dt]}]            | d0
            [{include: [d0, d1, d2], mandatory: [d0], max: 1}] | d0, d0 d1, d0 d2
            [{include: [d0, d1, d2], hierarchy: [[d2, d1, d0]]}] | d2, d1 d2, d0 d1 d2
            [{hierarchy: [[d0, d1]], joint: [[d2, d3]], max: 1}] | d0, d0 d1, d2 d3
            [{include: [d0]}, {include: [d0, d3], joint: [[d0, d3]]}] | d0, d0 d3
            """)
    void storesWhatGroupsAllow(String groups, String expected) {
        project.model(FactFixture.model(4, "cuboids: " + groups));
        assertThat(FactFixture.plannedCuboids(project))
                .contains("*", "d0 d1 d2 d3*")
                .map(cuboid -> cuboid.replace("*", ""))
                .containsExactlyInAnyOrder((", d0 d1 d2 d3, " + expected).split(", "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [{include: [d0, d22]}]                       | Did you mean "d2"?
            [{include: [d0], mandatory: [d1]}]           | "d1" is not in this group's `include`
            [{mandatory: [d1], joint: [[d0, d1]]}]       | "d1" is named twice
            [{hierarchy: [[d0, d1, d0]]}]                | "d0" is named twice
            [{hierarchy: [[d0, d1]], joint: [[d1, d2]]}] | "d1" is named twice
            """)
    void refusesMistakesWithTheirLine(String groups, String message) {
        project.model(FactFixture.model(4, "cuboids: " + groups));
        assertThatThrownBy(() -> project.galena().check().requireSuccess())
                .hasMessageContaining("galena.yaml:9: ")
                .hasMessageContaining(message);
    }

    @Test
    void manyDimensionsAreListedOrRefusedWithoutVisitingEveryCombination() {
        assertThat(FactFixture.plannedCuboids(project.model(FactFixture.model(10, "cuboids: all"))))
                .hasSize(1024);
        assertThat(FactFixture.plannedCuboids(project.model(FactFixture.model(60, "cuboids: [{max: 1}]"))))
                .hasSize(62);
        project.model(FactFixture.model(60, "cuboids: all"));
        assertThatThrownBy(() -> project.galena().sync())
                .hasMessageContaining("more than 1024 cuboids")
                .hasMessageContaining("`max`");
    }

    @Test
    void aDerivedNameStandsForItsKeys(@TempDir Path folder) {
        try (Project shop = Shop.create(folder, 2)) {
            shop.model(Shop.MODEL + "    cuboids: [{include: [category_name, channel], mandatory: [category_name]}]\n")
                    .sync();
            assertThat(shop.assertQuery(
                                    Route.CUBE,
                                    "SELECT category_name, channel, sum(amount) FROM orders LEFT JOIN categories USING (category_id) GROUP BY ALL")
                            .plan()
                            .blocks()
                            .get(0)
                            .cuboid())
                    .containsExactly("dt", "channel", "category_id");
        }
    }
}
