package dev.galena.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.lifecycle.CheckReport;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.testing.Project;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A cube that no longer fits its tables fails only the statements that need it. */
class UnboundCubeTest {
    private static final String COUNT = "SELECT count(*) FROM orders";

    @TempDir
    Path folder;

    /** A change to the source, and what DuckDB or the binder then says of the cube. */
    private enum Change {
        TEXT_AMONG_AMOUNTS("orders/dt=2024-01-03/part.csv", "region_id,amount\n1,n/a\n", "sum(VARCHAR)"),
        UNKNOWN_DAY("orders/dt=unknown/part.csv", "region_id,amount\n1,5\n", "needs a format"),
        RENAMED_DIMENSION("regions.csv", "region_id,town\n1,Lyon\n2,Nice\n", "city");

        private final String file;
        private final String text;
        private final String fault;

        Change(String file, String text, String fault) {
            this.file = file;
            this.text = text;
            this.fault = fault;
        }
    }

    @ParameterizedTest
    @EnumSource
    void theSourceAndTheOtherCubesCarryOn(Change change) {
        try (Project project = shop()) {
            project.assertQuery(Route.CUBE, COUNT);
            project.text(change.file, change.text).text("visits/b.csv", "day\n2024-01-02\n");

            QueryResult count = project.assertQuery(Route.SOURCE, COUNT);
            assertThat(count.plan().blocks().get(0).reason().orElseThrow())
                    .contains("sales does not fit its tables", change.fault);
            project.assertQuery(Route.SOURCE, "SELECT region_id FROM orders WHERE dt = '2024-01-02'");
            project.assertQuery(Route.SOURCE, COUNT + " WHERE dt >= '2024-01-02'");
            assertFails(project, "SELECT count(*) FROM sales", ErrorCode.INVALID_MODEL);

            CheckReport report = project.galena().check();
            assertThat(report.cubes()).extracting(CheckReport.CubeSummary::name).containsExactly("traffic");
            assertThat(report.failures()).singleElement().asString().contains("sales", "INVALID_MODEL", change.fault);

            assertThat(project.galena().sync().failures())
                    .extracting(UpdateReport.Failure::cube)
                    .containsExactly("sales");
            project.assertQuery(Route.CUBE, "SELECT count(*) FROM visits");
            assertThat(project.galena().queryables().stream()
                            .filter(name -> name.fault().isPresent()))
                    .extracting(Queryable::name)
                    .containsExactly("sales");
        }
    }

    @ParameterizedTest
    @EnumSource
    void itsSealedRowsAreNeverLeftOut(Change change) {
        try (Project project = shop()) {
            project.galena()
                    .seal("sales", "2024-01-02", UpdateOptions.defaults())
                    .requireSuccess();
            project.delete("orders/dt=2024-01-01");
            for (int run = 0; run < 2; run++) {
                assertThat(project.query(COUNT).rows()).containsExactly(List.of(4L));
            }

            project.text(change.file, change.text);
            assertFails(project, COUNT, ErrorCode.SEALED);
            assertFails(project, "SELECT region_id FROM orders", ErrorCode.SEALED);
            project.assertQuery(Route.CUBE, "SELECT count(*) FROM visits");
        }
    }

    private static void assertFails(Project project, String sql, ErrorCode code) {
        assertThatThrownBy(() -> project.query(sql))
                .isInstanceOfSatisfying(
                        GalenaException.class,
                        fault -> assertThat(fault.code()).as(fault.getMessage()).isEqualTo(code));
    }

    private Project shop() {
        Project project = new Project(folder)
                .onEveryPath()
                .model("""
                        freshness: 0s
                        tables:
                          orders: {path: orders}
                          regions: {path: regions.csv}
                          visits: {path: visits}
                        cubes:
                          sales:
                            from: orders o LEFT JOIN regions r ON o.region_id = r.region_id
                            time: o.dt
                            dimensions: [r.city]
                            measures: {total: sum(o.amount)}
                          traffic: {from: visits, time: day}
                        """)
                .text("orders/dt=2024-01-01/part.csv", "region_id,amount\n1,10\n2,20\n")
                .text("orders/dt=2024-01-02/part.csv", "region_id,amount\n1,30\n2,40\n")
                .text("regions.csv", "region_id,city\n1,Lyon\n2,Nice\n")
                .text("visits/a.csv", "day\n2024-01-01\n")
                .view("orders", "FROM read_csv('@/orders/*/*.csv', union_by_name = true)")
                .view("visits", "FROM '@/visits/*.csv'");
        project.sync();
        return project;
    }
}
