package dev.galena.cuboid;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.catalog.Layer;
import dev.galena.query.Route;
import dev.galena.testing.Project;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cuboids that a young period leaves to its merge. */
class DeferredCuboidsTest {
    private static final int ROWS = 40_000;
    /** The base has about 29,000 rows. The pairs have about 17,000, 600 and 300. */
    private static final int[] VALUES = {200, 100, 3};

    private static final String ADDITIVE =
            FactFixture.model(3, "cuboids: all").replace(", users: count(DISTINCT visitor)", "");

    private Project project;

    @BeforeEach
    void create(@TempDir Path folder) {
        project = FactFixture.create(folder, 1, ROWS, VALUES).model(ADDITIVE);
    }

    @AfterEach
    void close() {
        project.close();
    }

    private Layer firstLayer() {
        return FactFixture.state(project).segments().get(0).parts().get(0).layer();
    }

    private void assertAnswersAndNothingDue() {
        for (String keys : List.of("dt", "d0", "d2", "d0, d1", "d1, d2")) {
            project.assertQuery(Route.CUBE, "SELECT " + keys + ", count(*), sum(amount) FROM facts GROUP BY ALL");
        }
        assertThat(project.galena().sync().requireSuccess().items()).isEmpty();
    }

    @Test
    void theMergeWritesWhatTheDayLeftOut() {
        project.sync();
        assertThat(firstLayer().cuboids()).hasSize(4);
        assertThat(project.galena()
                        .explain("SELECT d1, count(*) FROM facts GROUP BY d1")
                        .blocks()
                        .get(0)
                        .cuboid())
                .containsExactly("dt", "d1", "d2");
        assertAnswersAndNothingDue();

        FactFixture.writeDay(project, 2, ROWS, VALUES);
        FactFixture.writeDay(project, 8, ROWS, VALUES);
        project.sync();
        assertThat(firstLayer().cuboids()).hasSize(8);
        assertThat(project.galena()
                        .explain("SELECT d1, count(*) FROM facts GROUP BY d1")
                        .blocks()
                        .get(0)
                        .exact())
                .isTrue();
        assertAnswersAndNothingDue();
    }

    @Test
    void otherCuboidsAreDerivedAtOnce() {
        project.model(ADDITIVE.replace("cuboids: all", "cuboids: [{include: [d1, d2]}]"))
                .sync();
        assertThat(firstLayer().deferred()).isNotEmpty();

        project.model(ADDITIVE);
        assertThat(project.galena().sync().requireSuccess().sourceRowsRead()).isZero();
        assertThat(firstLayer().cuboids()).hasSize(8);
    }

    @Test
    void aCubeThatStopsMergingGetsThemAll() {
        project.sync();
        project.model(ADDITIVE + "    merge: []\n");
        assertThat(project.galena().sync().requireSuccess().sourceRowsRead()).isZero();
        assertThat(firstLayer().cuboids()).hasSize(8);
        assertAnswersAndNothingDue();
    }
}
