package dev.galena.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.model.TableSchema;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DerivedTablesTest extends SourceFixture {
    private TableSchema.Column computed(String definitions) {
        model("t: {path: data, computed: {" + definitions + "}}");
        return table().schema().require("c");
    }

    @Test
    void computedColumnsAreKnownByTheirMeaning() {
        parquet("data/a.parquet", "SELECT 2 AS Price, 3 AS n, {x: 4} AS inner_one");
        TableSchema.Column direct = computed("c: price * n + 1");
        assertThat(computed("total: N * t.PRICE, c: total + 1")).isEqualTo(direct);
        assertThat(rows()).containsExactly("2|3|{'x': 4}|6|7");
        assertThat(direct.computed().orElseThrow().columns())
                .containsExactlyInAnyOrder(new Expression.Column("Price"), new Expression.Column("n"));
        assertThat(computed("c: price * n + 2").reading()).isNotEqualTo(direct.reading());
        computed("c: inner_one.x, nothing: 'NULL'");
        assertThat(rows()).containsExactly("2|3|{'x': 4}|4|null");
    }

    @Test
    void refusesComputedColumnsThatAreWrong() {
        parquet("data/a.parquet", "SELECT 2 AS price");
        Map.of(
                        "c: prise", "Did you mean \"price\"",
                        "PRICE: '1'", "already has",
                        "c: random()", "random()",
                        "c: now()", "now()",
                        "c: sum(price)", "sum(",
                        "c: (SELECT 1)", "own row",
                        "c: d, d: price", "above its first use",
                        "c: price +", "",
                        "c: lower(price)", "lower")
                .forEach((definition, phrase) -> {
                    model("t: {path: data, computed: {" + definition + "}}");
                    assertRefused(ErrorCode.INVALID_MODEL, "galena.yaml:2", phrase);
                });
    }

    private void union(String webChannel, String shopChannel) {
        model(
                "web: {path: web, computed: {channel: \"'" + webChannel + "'\"}}",
                "shop: {path: shop, computed: {channel: \"'" + shopChannel + "'\", dt: 'make_date(2024, 1, d)'}}",
                "other: {path: other}",
                "t: {union: [web, shop, other], computed: {loud: upper(channel)}}");
    }

    @Test
    void aUnionGoesByNameAndAsksEachMemberInItsOwnTerms() {
        parquet("web/dt=2024-01-01/a.parquet", "SELECT 1 AS n");
        parquet("web/dt=2024-01-02/a.parquet", "SELECT 2 AS n");
        write("shop/a.csv", "d,N\n2,2.5\n3,3\n");
        write("other/a.csv", "n\n4\n");
        union("w", "s");
        assertThat(types(table()))
                .containsExactly("n DOUBLE", "dt DATE", "channel VARCHAR", "d BIGINT", "loud VARCHAR");
        assertThat(rows())
                .containsExactly(
                        "1.0|2024-01-01|w|null|W",
                        "2.0|2024-01-02|w|null|W",
                        "2.5|2024-01-02|s|2|S",
                        "3.0|2024-01-03|s|3|S",
                        "4.0|null|null|null|null");
        assertThat(counts(table(), days("dt"))).isEqualTo(Map.of(0, 1L, 1, 1L, 2, 2L, 3, 1L));
        assertThat(table().periods(days("dt")).get(2).points()).hasSize(1);
        assertThat(table().files(days("dt"), periods(1))).hasSize(1);
        assertThat(table().schema().columns()).noneMatch(TableSchema.Column::partition);
        assertThat(table()).isSameAs(table());
        String reading = table().schema().require("loud").reading();
        union("s", "w");
        assertThat(table().schema().require("loud").reading()).isNotEqualTo(reading);
    }

    @Test
    void aRowThatMovesToAnotherMemberChangesItsPeriod() {
        write("web/a.csv", "day\n2024-01-01\n2024-01-02\n");
        write("shop/a.csv", "day\n2024-01-03\n");
        model("web: {path: web}", "shop: {path: shop}", "t: {union: [web, shop]}");
        assertThat(changedBy(days("day"), () -> {
                    write("web/a.csv", "day\n2024-01-01\n");
                    write("shop/a.csv", "day\n2024-01-03\n2024-01-02\n");
                }))
                .containsExactly(2);
    }
}
