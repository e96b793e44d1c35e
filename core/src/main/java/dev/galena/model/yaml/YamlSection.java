package dev.galena.model.yaml;

import dev.galena.model.LocatedText;
import dev.galena.sql.NameSuggestions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** A map in galena.yaml with a fixed set of keys. A key without a value counts as absent. */
final class YamlSection {
    private final YamlValue map;
    private final Map<String, YamlValue.Entry> entries = new LinkedHashMap<>();

    YamlSection(YamlValue map, String... known) {
        this.map = map;
        List<String> keys = List.of(known);
        for (YamlValue.Entry entry : map.entries()) {
            LocatedText key = entry.key();
            if (!keys.contains(key.value())) {
                throw key.position()
                        .error("Unknown key \"" + key.value() + "\" in \"" + map.label() + "\"."
                                + NameSuggestions.didYouMean(key.value(), keys));
            }
            entries.put(key.value(), entry);
        }
    }

    Optional<YamlValue> optional(String key) {
        return Optional.ofNullable(entries.get(key)).map(YamlValue.Entry::value).filter(value -> !value.isNull());
    }

    /** Whether the key is written, even without a value. */
    boolean has(String key) {
        return entries.containsKey(key);
    }

    YamlValue required(String key) {
        return optional(key).orElseThrow(() -> map.position().error("\"" + map.label() + "\" needs \"" + key + "\"."));
    }

    Optional<String> description() {
        return optional("description").map(value -> value.rawText().strip()).filter(text -> !text.isEmpty());
    }

    List<LocatedText> texts(String key) {
        return optional(key).map(YamlValue::texts).orElse(List.of());
    }

    List<YamlValue.Entry> entries(String key) {
        return optional(key).map(YamlValue::entries).orElse(List.of());
    }

    Map<String, LocatedText> textsByName(String key) {
        return optional(key).map(YamlValue::textsByName).orElse(Map.of());
    }

    OptionalInt integer(String key, int least, int greatest) {
        return optional(key).stream()
                .mapToInt(value -> value.integer(least, greatest))
                .findFirst();
    }

    /** Fails with this message, at the key's line, if the key is present. */
    void forbid(String key, String message) {
        YamlValue.Entry entry = entries.get(key);
        if (entry != null) {
            throw entry.key().position().error(message);
        }
    }
}
