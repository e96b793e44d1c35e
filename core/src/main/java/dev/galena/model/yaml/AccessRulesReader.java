package dev.galena.model.yaml;

import dev.galena.model.AccessRules;
import dev.galena.model.AccessRules.TableRule;
import dev.galena.model.CubeDefinition;
import dev.galena.model.LocatedText;
import dev.galena.model.TableDefinition;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Sql;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads the {@code access} section. A key without a value is refused wherever ignoring it would grant more. */
final class AccessRulesReader {
    private AccessRulesReader() {}

    /** A section that is present but empty grants nothing. */
    static Optional<AccessRules> read(YamlSection top, List<TableDefinition> tables, List<CubeDefinition> cubes) {
        if (!top.has("access")) {
            return Optional.empty();
        }
        Map<String, List<TableRule>> groups = new LinkedHashMap<>();
        for (YamlValue.Entry group : top.entries("access")) {
            List<YamlValue.Entry> entries =
                    group.value().isNull() ? List.of() : group.value().entries();
            groups.put(
                    group.key().value().toLowerCase(Locale.ROOT),
                    entries.stream().map(entry -> rule(entry, tables, cubes)).toList());
        }
        return Optional.of(new AccessRules(Collections.unmodifiableMap(groups)));
    }

    private static TableRule rule(YamlValue.Entry entry, List<TableDefinition> tables, List<CubeDefinition> cubes) {
        LocatedText name = entry.key();
        if (cubes.stream().anyMatch(cube -> Sql.sameName(cube.name(), name.value()))) {
            throw name.position()
                    .error("\"" + name.value()
                            + "\" is a cube. Name its tables: whoever may read them all may read the cube.");
        }
        List<String> names = tables.stream().map(TableDefinition::name).toList();
        String table = names.stream()
                .filter(known -> Sql.sameName(known, name.value()))
                .findFirst()
                .orElseThrow(() -> name.position()
                        .error("\"" + name.value() + "\" is not a table of the model."
                                + NameSuggestions.didYouMean(name.value(), names)));
        if (entry.value().isNull()) {
            throw name.position()
                    .error("Write {} after \"" + name.value() + "\" to grant all of it, or give `rows` or `hide`.");
        }
        YamlSection rule = new YamlSection(entry.value(), "rows", "hide");
        for (String key : List.of("rows", "hide")) {
            if (rule.optional(key).isEmpty()) {
                rule.forbid(key, "\"" + key + "\" has no value. Give it one, or remove it.");
            }
        }
        return new TableRule(table, rule.optional("rows").map(YamlValue::text), rule.texts("hide"));
    }
}
