package dev.galena.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.engine.BoundSql;
import dev.galena.model.time.TimePoint;
import dev.galena.model.time.TimeSpec;
import dev.galena.sql.Expression;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class PeriodsTest extends SourceFixture {
    @Test
    void takesPeriodsFromFoldersWithoutOpeningFiles() {
        parquet("data/dt=2024-01-01/a.parquet", "FROM range(3)");
        parquet("data/dt=2024-01-01/b.parquet", "FROM range(2)");
        parquet("data/dt=2024-01-02/a.parquet", "FROM range(0)");
        parquet("data/dt=NULL/a.parquet", "FROM range(1)");
        model("t: {path: data}");
        Table table = table();
        write("data/dt=2024-01-01/a.parquet", "unreadable now");
        assertThat(table.periods(days("dt"))).containsOnlyKeys(0, 1);
        PeriodFingerprint first = table.periods(days("dt")).get(1);
        assertThat(first.rows()).isEqualTo(5);
        assertThat(first.points())
                .containsExactly(new TimePoint(List.of(Optional.of("2024-01-01")), Optional.empty(), Optional.empty()));
        // The temporary folder's name has random digits.
        assertThat(BoundSql.of(table.scan(days("dt"), periods(0))).replace(project.toString(), ""))
                .doesNotContain("WHERE", "2024");
        assertThat(rows(table.scan(days("dt"), periods(9)))).isEmpty();
        assertThat(rows(table.scan(table.files(days("dt"), periods(0))))).containsExactly("0|null");
    }

    @Test
    void onlyTheEditedPeriodOfAFileChanges() {
        write("data/a.csv", "day,n\n2024-01-01,1\n2024-01-02,2\n,3\n");
        model("t: {path: data}");
        TimeSpec time = days("day");
        assertThat(counts(table(), time)).isEqualTo(Map.of(0, 1L, 1, 1L, 2, 1L));
        assertThat(changedBy(time, () -> write("data/a.csv", "N;day\n3;\n2;2024-01-02\n1;2024-01-01\n")))
                .isEmpty();
        assertThat(changedBy(time, () -> write("data/a.csv", "day,n\n2024-01-01,1\n2024-01-02,2.5\n,3\n")))
                .containsExactly(2);
        assertThat(changedBy(time, () -> {
                    write("data/a.csv", "day,n\n2024-01-02,2.5\n");
                    write("data/b.csv", "day,n\n2024-01-01,1\n,3\n");
                }))
                .isEmpty();
        assertThat(changedBy(time, () -> write("data/a.csv", "day,m\n2024-01-02,2.5\n")))
                .containsExactly(2);
    }

    @Test
    void digestsSeeWhatWeakHashesMiss() {
        List<List<String>> pairs = List.of(
                List.of("(0::HUGEINT, 1)", "((-1)::HUGEINT, 1)"),
                List.of("(0::DECIMAL(30,0), 1)", "((-1)::DECIMAL(30,0), 1)"),
                List.of("(1.00::DECIMAL(5,2), 1)", "(10.0::DECIMAL(5,1), 1)"),
                List.of("([0::DECIMAL(30,0)], 1)", "([(-1)::DECIMAL(30,0)], 1)"),
                List.of("('0.0'::DOUBLE, 1)", "('-0.0'::DOUBLE, 1)"),
                List.of("(1, 1), (1, 1)", "(2, 2), (2, 2)"),
                List.of("(1, 2), (3, 4)", "(1, 4), (3, 2)"),
                List.of("(1, NULL::INTEGER)", "(NULL::INTEGER, 1)"));
        model("t: {path: data}");
        for (List<String> pair : pairs) {
            Function<String, String> select =
                    values -> "SELECT DATE '2024-01-01' AS day, * FROM (VALUES " + values + ")";
            parquet("data/a.parquet", select.apply(pair.get(0)));
            assertThat(changedBy(days("day"), () -> parquet("data/a.parquet", select.apply(pair.get(1)))))
                    .as(pair.toString())
                    .containsExactly(1);
        }
    }

    @Test
    void movingAFileToAnotherPartitionChangesItsPeriods() {
        Path file = parquet("data/shop=a/f.parquet", "SELECT DATE '2024-01-01' AS day");
        model("t: {path: data}");
        assertThat(changedBy(
                        days("day"),
                        () -> assertThat(file.getParent()
                                        .toFile()
                                        .renameTo(project.resolve("data/shop=b").toFile()))
                                .isTrue()))
                .containsExactly(1);
    }

    @Test
    void mergesInstantsByValue() {
        parquet("data/a.parquet", "SELECT TIMESTAMP '9999-01-01 00:00:00' AS ts");
        parquet("data/b.parquet", "SELECT TIMESTAMP '10000-01-01 00:00:00' AS ts");
        parquet("data/c.parquet", "SELECT TIMESTAMP '-infinity' AS ts UNION ALL SELECT NULL");
        model("t: {path: data}");
        TimeSpec time = new TimeSpec(Expression.Literal.of(7), List.of(), Optional.of(new Expression.Column("ts")));
        assertThat(table().periods(time).get(7).points())
                .containsExactly(
                        new TimePoint(List.of(), Optional.of("-infinity"), Optional.of("10000-01-01 00:00:00")));
    }

    @Test
    void filtersRowsOnlyWhenFilesHoldOtherPeriods() {
        write("data/a.csv", "ts\n2024-01-01 10:00:00\n2024-01-02 10:00:00\n");
        write("data/b.csv", "ts\n2024-01-03 10:00:00\n");
        model("t: {path: data}");
        assertThat(BoundSql.of(table().scan(days("ts"), periods(1, 2)))).doesNotContain("WHERE", "b.csv");
        assertThat(rows(table().scan(days("ts"), periods(2, 3))))
                .containsExactly("2024-01-02 10:00:00", "2024-01-03 10:00:00");
    }

    @Test
    void readsTheTimesAgainWhenTheirFormatChanges() {
        write("data/a.csv", "day\n01/02/2024\n");
        model("t: {path: data, csv: {date_format: MM/dd/yyyy}}");
        assertThat(table().periods(days("day"))).containsOnlyKeys(2);
        model("t: {path: data, csv: {date_format: dd/MM/yyyy}}");
        assertThat(table().periods(days("day"))).containsOnlyKeys(32);
    }

    @Test
    void cachesNothingOfAFileThatChangedAfterListing() {
        write("data/a.csv", "day\n2024-01-01\n");
        model("t: {path: data}");
        Table table = table();
        write("data/a.csv", "day\n2024-01-02\n\n");
        assertThatThrownBy(() -> table.periods(days("day"))).hasMessageContaining("data/a.csv changed");
        write("data/a.csv", "day\n2024-01-01\n");
        assertThat(table().periods(days("day"))).containsOnlyKeys(1);
    }
}
