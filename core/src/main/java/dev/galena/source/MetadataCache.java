package dev.galena.source;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One scope of the {@link MetadataStore}, loaded on first use and kept parsed. Thread-safe. */
public final class MetadataCache<T> {
    /**
     * The version of each kind of entry. Raise it when the entries change in form or meaning. A table's last schema
     * cannot be recomputed once its files are gone, so that kind would have to be migrated.
     */
    private static final Map<String, Integer> VERSIONS =
            Map.of("hints", 3, "schema", 3, "files", 5, "layouts", 5, "tallies", 5);

    private static final ObjectMapper JSON = new ObjectMapper().registerModule(new Jdk8Module());

    private final MetadataStore metadataStore;
    private final String scope;
    private final Class<T> type;
    private @Nullable Map<String, T> entries;

    public MetadataCache(MetadataStore metadataStore, String kind, String owner, Class<T> type) {
        this.metadataStore = metadataStore;
        this.scope = kind + "." + VERSIONS.getOrDefault(kind, 1) + ":" + owner;
        this.type = type;
    }

    public Optional<T> find(String key) {
        return find(key, value -> true);
    }

    /**
     * A valid entry. If none is loaded, it asks the store again: another process, such as a sync, may have added one.
     */
    public synchronized Optional<T> find(String key, Predicate<T> isValid) {
        return Optional.ofNullable(entries().get(key)).filter(isValid).or(() -> {
            Optional<T> stored =
                    metadataStore.load(scope, key).flatMap(this::parse).filter(isValid);
            stored.ifPresent(value -> entries().put(key, value));
            return stored;
        });
    }

    public synchronized void putAll(Map<String, T> values) {
        Map<String, String> texts = new HashMap<>();
        values.forEach((key, value) -> {
            if (!value.equals(entries().get(key))) {
                texts.put(key, JSON.valueToTree(value).toString());
            }
        });
        if (!texts.isEmpty()) {
            metadataStore.update(scope, texts, Set.of());
            entries().putAll(values);
        }
    }

    /** Removes the other entries, and returns whether there were any. */
    public synchronized boolean retain(Predicate<String> wanted) {
        Set<String> gone = entries().keySet().stream().filter(wanted.negate()).collect(Collectors.toSet());
        if (!gone.isEmpty()) {
            metadataStore.update(scope, Map.of(), gone);
            entries().keySet().removeAll(gone);
        }
        return !gone.isEmpty();
    }

    private Map<String, T> entries() {
        if (entries == null) {
            Map<String, T> loaded = new HashMap<>();
            metadataStore.load(scope).forEach((key, text) -> parse(text).ifPresent(value -> loaded.put(key, value)));
            entries = loaded;
        }
        return entries;
    }

    private Optional<T> parse(String text) {
        try {
            return Optional.ofNullable(JSON.readValue(text, type));
        } catch (JsonProcessingException damaged) {
            // It is a cache, so the entry is computed again.
            return Optional.empty();
        }
    }
}
