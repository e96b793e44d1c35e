package dev.galena.init;

import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A fact table and its joins, as a star or a snowflake, with an alias for each table. */
final class StarDraft {
    private static final int MOST_JOINS = 12;

    private final TableProfile fact;
    private final IdentifierQuoter identifierQuoter;
    private final UniqueNames aliases = new UniqueNames();
    private final String alias;
    private final List<Joined> joins = new ArrayList<>();

    /**
     * One join.
     *
     * @param root the fact table's column that leads to it
     * @param changing whether it, or a join on the way to it, is to snapshots
     */
    record Joined(DetectedJoin link, String outerAlias, String alias, ColumnProfile root, boolean changing) {}

    StarDraft(TableProfile fact, JoinFinder finder, IdentifierQuoter identifierQuoter) {
        this.fact = fact;
        this.identifierQuoter = identifierQuoter;
        alias = newAlias(fact.name());
        for (DetectedJoin detectedJoin : finder.from(fact)) {
            add(
                    detectedJoin,
                    alias,
                    detectedJoin.reference(),
                    detectedJoin.snapshot().isPresent());
        }
        for (int next = 0; next < joins.size(); next++) {
            Joined parent = joins.get(next);
            for (DetectedJoin detectedJoin : finder.from(parent.link().table())) {
                if (!uses(detectedJoin.table())
                        && detectedJoin.snapshot().isEmpty()
                        && !detectedJoin.reference().equals(parent.link().key())) {
                    add(detectedJoin, parent.alias(), parent.root(), parent.changing());
                }
            }
        }
    }

    private void add(DetectedJoin detectedJoin, String outerAlias, ColumnProfile root, boolean changing) {
        if (joins.size() == MOST_JOINS) {
            return;
        }
        joins.add(new Joined(
                detectedJoin, outerAlias, newAlias(detectedJoin.table().name()), root, changing));
        if (detectedJoin.isMixed()) {
            detectedJoin.outer().draft().declare(detectedJoin.reference().name(), SqlType.VARCHAR, "a key of text");
            detectedJoin.table().draft().declare(detectedJoin.key().name(), SqlType.VARCHAR, "a key of text");
        }
    }

    private String newAlias(String table) {
        String initial = UniqueNames.entity(table).replaceAll("[^a-z]", "") + "t";
        return aliases.claim(initial.substring(0, 1));
    }

    TableProfile fact() {
        return fact;
    }

    String alias() {
        return alias;
    }

    List<Joined> joins() {
        return joins;
    }

    boolean uses(TableProfile table) {
        return table.name().equals(fact.name())
                || joins.stream().anyMatch(join -> join.link().table().name().equals(table.name()));
    }

    boolean isReference(ColumnProfile column) {
        return joins.stream().anyMatch(join -> join.root().equals(column));
    }

    String condition(Joined join) {
        return condition(join, "%s");
    }

    private String condition(Joined join, String template) {
        DetectedJoin detectedJoin = join.link();
        return template.formatted(identifierQuoter.name(join.outerAlias(), detectedJoin.reference())) + " = "
                + template.formatted(identifierQuoter.name(join.alias(), detectedJoin.key()))
                + detectedJoin
                        .snapshot()
                        .map(identifierQuoter::name)
                        .map(day -> " AND " + join.outerAlias() + "." + day + " = " + join.alias() + "." + day)
                        .orElse("");
    }

    /** The cube's {@code from}, a line for each table. */
    List<String> lines() {
        return lines(table -> identifierQuoter.name(table.name()), this::condition);
    }

    /** The joined rows of the tables as they were profiled, before any key was declared as text. */
    String rows() {
        return lines(
                        TableProfile::from,
                        join -> condition(join, join.link().isMixed() ? Sql.cast("%s", SqlType.VARCHAR) : "%s"))
                .stream()
                .collect(Collectors.joining(" "));
    }

    private List<String> lines(Function<TableProfile, String> table, Function<Joined, String> condition) {
        List<String> lines = new ArrayList<>(List.of(table.apply(fact) + " " + alias));
        joins.forEach(join -> lines.add(
                "LEFT JOIN " + table.apply(join.link().table()) + " " + join.alias() + " ON " + condition.apply(join)));
        return lines;
    }
}
