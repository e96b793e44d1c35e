package dev.galena.bench.data;

import dev.galena.sql.Token;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One statement of an exploring user, with the parts that checking its answer needs.
 *
 * @param groups the columns that it groups by
 * @param firstDay the first day that it selects
 * @param endDay the day after the last one that it selects
 */
public record ExploreStatement(
        Family family, String sql, List<String> groups, List<Filter> filters, int firstDay, int endDay) {
    /** The kinds of statement. */
    public enum Family {
        GROUP_BY("plain group-bys"),
        SHARE("shares by a window"),
        TOP_N("top-N by a subquery"),
        ROLLUP("ROLLUP"),
        DISTINCT("exact distinct users");

        public static final List<Family> ADDITIVE = List.of(GROUP_BY, SHARE, TOP_N, ROLLUP);

        private final String title;

        Family(String title) {
            this.title = title;
        }

        public String title() {
            return title;
        }
    }

    /** A condition on one dimension, and the values that pass it. */
    public record Filter(String column, String sql, Set<String> passing) {}

    /** The text without its literals. A list of literals counts as one, whatever its length. */
    public static String shape(String sql) {
        return Token.of(sql).stream()
                .map(token ->
                        token.kind() == Token.Kind.STRING || token.kind() == Token.Kind.NUMBER ? "?" : token.value())
                .collect(Collectors.joining(" "))
                .replaceAll("\\?( , \\?)+", "?");
    }
}
