package dev.galena.source;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Stores metadata about source files between runs. It is a cache: losing an entry costs time, but changes no answer.
 * The exception is a table's last schema, which is used when all its files are gone.
 */
public interface MetadataStore {
    /** All entries of a scope. */
    Map<String, String> load(String scope);

    /** One entry as it is now, which another process may have written. */
    Optional<String> load(String scope, String key);

    /** Adds or replaces some entries and removes others, in one step. */
    void update(String scope, Map<String, String> entries, Set<String> removed);

    /**
     * Like {@link #update}, unless another process has changed a key's entry since it was read.
     *
     * @return false if the entry is not the expected one. A store that cannot be written returns true.
     */
    boolean updateIf(
            String scope, String key, Optional<String> expected, Map<String, String> entries, Set<String> removed);
}
