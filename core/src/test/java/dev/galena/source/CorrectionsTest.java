package dev.galena.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.model.TableSchema;
import dev.galena.sql.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CorrectionsTest extends SourceFixture {
    private static final String HEADER = "id,dt,amount,at,gone\n";
    private static final String CORRECTIONS = "corrections: {path: fixes, key: [id], order_by: at, deleted: gone}";

    @BeforeEach
    void writeOrders() throws IOException {
        for (int day = 1; day <= 3; day++) {
            parquet(
                    "data/dt=2024-01-0" + day + "/a.parquet",
                    "SELECT " + day + " * 10 + range AS id, 1.00::DECIMAL(9,2) AS amount FROM range(2)");
        }
        Files.createDirectories(project.resolve("fixes"));
        model("t: {path: data, computed: {twice: amount * 2}, " + CORRECTIONS + "}");
    }

    private Set<Integer> fix(String file, String lines) {
        return changedBy(days("dt"), () -> write("fixes/" + file + ".csv", HEADER + lines));
    }

    @Test
    void anEmptyFolderCorrectsNothing() {
        assertThat(rows()).hasSize(6);
        assertThat(table().schema().columns()).noneMatch(TableSchema.Column::partition);
        assertThat(fix("a", "")).isEmpty();
    }

    @Test
    void eachFixChangesOnlyThePeriodsThatItTouches() {
        assertThat(fix("update", "10,2024-01-01,5,1,\n")).containsExactly(1);
        assertThat(fix("insert", "40,2024-01-04,6,1,false\n")).containsExactly(4);
        assertThat(fix("delete", "20,,,1,true\n21,,,1,true\n")).containsExactly(2);
        assertThat(fix("move", "30,2024-01-01,7,1,0\n")).containsExactlyInAnyOrder(1, 3);
        assertThat(fix("older", "10,2024-01-03,9,0,\n40,2024-01-03,9,,\n")).isEmpty();
        assertThat(fix("unknown", "99,2024-01-03,9,1,1\n")).isEmpty();
        assertThat(rows())
                .containsExactly(
                        "10|5.00|2024-01-01|10.00",
                        "11|1.00|2024-01-01|2.00",
                        "30|7.00|2024-01-01|14.00",
                        "31|1.00|2024-01-03|2.00",
                        "40|6.00|2024-01-04|12.00");
        assertThat(counts(table(), days("dt"))).isEqualTo(Map.of(1, 3L, 2, 0L, 3, 1L, 4, 1L));
        assertThat(table().files(days("dt"), periods(3)))
                .extracting(SourceFile::location)
                .contains("data/dt=2024-01-03/a.parquet", "fixes/move.csv")
                .doesNotContain("data/dt=2024-01-01/a.parquet");
    }

    @Test
    void deletingAnotherRowOfAPeriodIsAChange() {
        fix("a", "10,,,1,true\n");
        assertThat(fix("a", "11,,,1,true\n")).containsExactly(1);
    }

    @Test
    void tiesDoNotDependOnFileNames() {
        fix("a", "10,2024-01-01,5,1,\n");
        fix("b", "10,2024-01-01,6,1,\n");
        List<String> before = rows();
        write("fixes/a.csv", HEADER + "10,2024-01-01,6,1,\n");
        write("fixes/b.csv", HEADER + "10,2024-01-01,5,1,\n");
        assertThat(rows()).isEqualTo(before).hasSize(6);
    }

    @Test
    void aNewDayDoesNotReadTheOldOnesAgain() {
        fix("a", "10,2024-01-01,5,1,\n");
        metadataStore.written.clear();
        assertThat(changedBy(
                        days("dt"),
                        () -> parquet("data/dt=2024-01-05/a.parquet", "SELECT 50::BIGINT id, 1::DECIMAL(9,2) amount")))
                .containsExactly(5);
        assertThat(metadataStore.writes("tallies")).isEqualTo(2);
    }

    @Test
    void needsWholeRowsAndRealKeys() {
        write("fixes/a.csv", "id,amount,at,gone\n10,5,1,\n");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "fixes/a.csv", "\"dt\"");
        write("fixes/a.csv", HEADER + "10.5,2024-01-01,5,1,\n");
        assertRefused(ErrorCode.SOURCE_UNREADABLE, "fixes/a.csv", "10.5");
        model("t: {path: data, corrections: {path: fixes, key: [idd], order_by: at}}");
        assertRefused(ErrorCode.INVALID_MODEL, "galena.yaml:2", "Did you mean \"id\"");
    }

    @Test
    void cannotAlsoBeRowsOfTheTable() {
        write("data/fixes/a.csv", HEADER + "10,2024-01-01,5,1,\n");
        model("t: {path: data, corrections: {path: data/fixes, key: [id], order_by: at}}");
        assertRefused(ErrorCode.INVALID_MODEL, "data/fixes/a.csv is both");
    }

    @Test
    void areWrittenLikeTheTable() {
        write("plain/a.csv", "1;1,5\n2;2,5\n");
        write("fixes/a.csv", "1;9,5;1;false\n2;;1;true\n");
        model("t: {path: plain, columns: {id: INTEGER, n: DOUBLE}, csv: {header: false, decimal: ','}, " + CORRECTIONS
                + "}");
        assertThat(rows()).containsExactly("1|9.5");
        write("fixes/a.csv", "1;9,5;9;\n1;8,5;10;\n");
        assertThat(rows()).containsExactly("1|8.5", "2|2.5");
        model("t: {path: plain, columns: {id: INTEGER, n: DOUBLE}, csv: {header: false, decimal: ','},"
                + " corrections: {path: more, key: [id], order_by: n}}");
        write("more/a.csv", "1;9,5\n1;10,5\n");
        assertThat(rows()).containsExactly("1|10.5", "2|2.5");
    }
}
