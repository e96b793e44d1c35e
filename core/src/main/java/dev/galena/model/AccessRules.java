package dev.galena.model;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The {@code access} section: what each group may read.
 *
 * @param groups by the group's name in lower case, in the order written
 */
public record AccessRules(Map<String, List<TableRule>> groups) {
    /**
     * One table that a group may read.
     *
     * @param table as the model spells it
     * @param rows the condition that its rows must pass; absent for all rows
     */
    public record TableRule(String table, Optional<LocatedText> rows, List<LocatedText> hide) {}
}
