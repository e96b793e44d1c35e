package dev.galena.query;

import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * On whose behalf a statement runs. The model's access rules apply to everyone but an operator.
 *
 * @param groups in lower case
 */
public record QueryUser(String name, Set<String> groups, boolean operator) {
    public QueryUser {
        groups = Set.copyOf(groups);
    }

    public static QueryUser reader(String name, String... groups) {
        return new QueryUser(
                name,
                Stream.of(groups).map(group -> group.toLowerCase(Locale.ROOT)).collect(Collectors.toSet()),
                false);
    }
}
