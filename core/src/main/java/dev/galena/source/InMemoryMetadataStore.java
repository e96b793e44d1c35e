package dev.galena.source;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A store that lasts as long as this object. */
public final class InMemoryMetadataStore implements MetadataStore {
    private final Map<String, Map<String, String>> scopes = new HashMap<>();

    @Override
    public synchronized Map<String, String> load(String scope) {
        return Map.copyOf(scopes.getOrDefault(scope, Map.of()));
    }

    @Override
    public synchronized Optional<String> load(String scope, String key) {
        return Optional.ofNullable(scopes.getOrDefault(scope, Map.of()).get(key));
    }

    @Override
    public synchronized void update(String scope, Map<String, String> entries, Set<String> forgotten) {
        Map<String, String> kept = scopes.computeIfAbsent(scope, name -> new HashMap<>());
        kept.putAll(entries);
        kept.keySet().removeAll(forgotten);
    }

    @Override
    public synchronized boolean updateIf(
            String scope, String key, Optional<String> expected, Map<String, String> entries, Set<String> removed) {
        boolean unchanged = load(scope, key).equals(expected);
        if (unchanged) {
            update(scope, entries, removed);
        }
        return unchanged;
    }
}
