package dev.galena.source.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.Galena;
import dev.galena.query.Route;
import dev.galena.testing.Project;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Titles and headers that look alike, from the file to the cube. */
class TitlesTest {
    private static final String FILE = "data/dt=2024-01-01/a.csv";
    private static final String PAIRS = "city,n\nOslo,10\nRome,20\n";
    private static final String TABLE = "day,city,amount\n2024-01-05,Oslo,2\n2024-01-06,Rome,3\n";

    @TempDir
    Path folder;

    private Project project;

    @BeforeEach
    void open() {
        project = new Project(folder);
    }

    @AfterEach
    void close() {
        project.close();
    }

    private void write(String text, String csv) {
        project.model("tables: {t: {path: data, csv: {" + csv + "}}}\n"
                        + "cubes: {c: {from: t, time: dt, dimensions: [city], measures: {lines: count(*)}}}")
                .delete("warehouse")
                .text(FILE, text);
    }

    private void assertReadAs(String clean, String text, String csv) {
        write(text, csv);
        project.text("clean.csv", clean)
                .view("t", "SELECT *, DATE '2024-01-01' AS dt FROM read_csv('@/clean.csv', header = true)");
        project.assertQuery(Route.SOURCE, "FROM t");
        project.sync();
        project.assertQuery(Route.CUBE, "SELECT city, count(*) FROM t GROUP BY city");
    }

    private void assertRefused(String text, String... phrases) {
        write(text, "");
        assertThatThrownBy(() -> project.query("FROM t"), text).hasMessageContainingAll(phrases);
    }

    @Test
    void aHeaderIsKeptAboveAFirstRowOfWords() {
        String codes = "city,code\nOslo,A7\nRome,12\nBern,13\n";
        assertReadAs(codes, "city,code\nOslo,A7,\nRome,12,\nBern,13,\n", "");
        assertReadAs(codes, codes, "");
        assertReadAs("city,n\nOslo,tbd\nRome,2\nOslo,tbd\n", "city,n\nOslo,tbd\nRome,2\nOslo,tbd\n", "");
        assertRefused("city,amount,,\nOslo,tbd,call back,urgent\nRome,2,,\nBern,3,,", "`skip: 0` if line 1");
        assertRefused(",,amount\nNO,Oslo,tbd\nIT,Rome,2\nCH,Bern,3", "`skip: 0` if line 1");
        assertRefused("city,amount\nOslo,pending,x\nRome,2,y\nBern,3,z", "line 2 has 3 fields, not 2");
    }

    @Test
    void aTitleAsWideAsTheTableIsSkippedOrRefused() {
        assertReadAs(PAIRS, "Sales, Tuesday\n\n" + PAIRS, "");
        assertRefused("Sales report, Oslo office, January\ncity,shop,n\nOslo,a,2\n", "`skip: 1` if line 2");
        assertRefused("Sales report\n\namount\n1\n2", "`skip: 2` if line 3", "`skip: 0` if line 1");
        assertRefused("Sales, Tuesday\n\ncity,land\nOslo,NO\n", "`skip: 2` if line 3");
        assertRefused("Report,Sales\nDate,2024-01-07\n\n" + PAIRS, "`skip: 3` if line 4");
        assertRefused("Report,Sales\n\n" + PAIRS, "`skip: 2` if line 3");
        assertReadAs(PAIRS, "Report,Sales\n\n" + PAIRS, "skip: 2");
        assertReadAs("city,n\nOslo,tbd\nRome,2\n", "city,n\n\nOslo,tbd\nRome,2\n", "skip: 0");
    }

    @Test
    void anEmptyLineAloneMakesNoTitle() {
        assertReadAs(PAIRS, PAIRS.replace("n\n", "n\n\n"), "");
        assertReadAs("city,land\nOslo,NO\nRome,IT\n", "city,land\n\nOslo,NO\nRome,IT\n", "");
        String later = "city,n\nOslo,1\n\nKiel,tbd\nRome,2\nBern,3\n";
        assertReadAs(later.replace("\n\n", "\n"), later, "");
    }

    @Test
    void exportDetailsAreLeftOut() {
        for (String above : List.of(
                "Exported by Ann, Jan 7, 2024\n",
                "Sales report\nPeriod:,2024-01-01,2024-01-31\n\n",
                "Account,12345678\nBalance,100.50\n\n")) {
            assertReadAs(TABLE, above + TABLE, "");
        }
        assertRefused("Account,12345678\nBalance,100.50\n\n" + PAIRS, "`skip: 3` if line 4 is the header");
    }

    @Test
    void onlyPeriodsWithARepeatedTitleAreRebuiltAfterAnUpgrade() throws SQLException {
        String title = "Sales report,\n";
        write(title + PAIRS + title + PAIRS, "skip: 1");
        project.text("data/dt=2024-01-02/a.csv", title + PAIRS + PAIRS).sync();
        project.options(Galena.Options.DEFAULT);
        // The first readers noted no revision.
        try (Connection catalog = DriverManager.getConnection("jdbc:sqlite:" + project.path("warehouse/catalog.db"));
                Statement statement = catalog.createStatement()) {
            statement.executeUpdate("UPDATE segments SET segment = replace(segment, ',\"revision\":1', '')");
        }
        assertThat(project.sync()).containsExactly("[2024-01-01, 2024-01-02) changed");
    }

    @Test
    void joinedExportsLoseEachTitle() {
        String rows = "Oslo,1,2\n".repeat(120);
        String export = "city,n,amount\n" + rows;
        String title = "Sales report,,\n";
        assertReadAs(export + rows, title + export + title + export, "");
        assertReadAs(export + rows, title + export + "\uFEFF" + title + export, "skip: 1");
        assertReadAs(export + rows, title + export + export, "");
        assertReadAs(",city\n0,Oslo\n0,Rome\n", ",city\n0,Oslo\n,city\n0,Rome\n", "");
        assertReadAs(TABLE + TABLE.substring(TABLE.indexOf('\n') + 1), title + TABLE + title + TABLE, "");
        assertReadAs(
                export + rows,
                "Oslo\nSales in May,,\nDate:,2024-06-01,\n\n" + export
                        + "\nRome\nSales in June,,\nDate:,2024-07-01,\n\n" + export,
                "");
        assertRefused(title + export + "Rome,,\n" + export, "line 123 may be data, or the title");
        assertRefused(title + export + title + export + "Rome,1\n", "line 245 has 2 fields");
    }
}
