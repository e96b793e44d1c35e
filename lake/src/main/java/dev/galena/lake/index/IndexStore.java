package dev.galena.lake.index;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.source.MetadataStore;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Stores one table's index for one time axis, in the catalog's cache of metadata. All processes share it. Losing it
 * changes no answer: the periods' digests stay the same, and only the knowledge of what the commits did is gone.
 */
final class IndexStore {
    private static final ObjectMapper JSON = new ObjectMapper()
            .registerModule(new Jdk8Module())
            .setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE);
    private static final String HEAD = "head";
    private static final int MAX_CACHED_FILES = 200_000;

    /** A process that still reads an older version has this long to load its groups' files. */
    private static final Duration KEPT = Duration.ofDays(1);

    private final MetadataStore metadata;
    private final String periodScope;
    private final String fileScope;
    private final Cache<String, List<IndexedFile>> files = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_CACHED_FILES)
            .<String, List<IndexedFile>>weigher((key, group) -> group.size())
            .build();

    /**
     * What an index is of.
     *
     * @param id stays the same for as long as the index follows its table
     * @param sequence the time of its last update in milliseconds, raised if need be to exceed the one before
     * @param commit empty if no version has been indexed
     */
    record Head(String id, long sequence, String tableId, String commit) {}

    IndexStore(MetadataStore metadata, String owner) {
        this.metadata = metadata;
        periodScope = "lake periods.1:" + owner;
        fileScope = "lake files.1:" + owner;
    }

    static String newId() {
        return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    /** The stored index, which is the given one if no other process has replaced that. */
    Optional<PeriodIndex> load(Optional<PeriodIndex> known) {
        if (known.isPresent() && metadata.load(periodScope, HEAD).equals(known.map(index -> text(index.head())))) {
            return known;
        }
        Map<String, String> entries = new HashMap<>(metadata.load(periodScope));
        String head = entries.remove(HEAD);
        if (head == null) {
            return Optional.empty();
        }
        SortedMap<Integer, IndexedPeriod> periods = new TreeMap<>();
        entries.forEach((period, text) -> periods.put(Integer.valueOf(period), parse(text, IndexedPeriod.class)));
        return Optional.of(new PeriodIndex(parse(head, Head.class), periods, Map.of(), this));
    }

    List<IndexedFile> files(String key) {
        return files.get(
                key,
                absent ->
                        List.of(parse(metadata.load(fileScope, key).orElseThrow(this::discard), IndexedFile[].class)));
    }

    /** Stores the next version of an index, unless another process has stored one first. */
    Optional<PeriodIndex> save(
            Optional<PeriodIndex> base,
            Head head,
            Map<Integer, IndexedPeriod> changed,
            Map<String, List<IndexedFile>> newFiles) {
        Map<String, String> groups = new HashMap<>();
        newFiles.forEach((key, group) -> groups.put(key, text(group)));
        metadata.update(fileScope, groups, Set.of());

        Map<String, String> entries = new HashMap<>(Map.of(HEAD, text(head)));
        changed.forEach((period, entry) -> entries.put(period.toString(), text(entry)));
        if (!metadata.updateIf(periodScope, HEAD, base.map(index -> text(index.head())), entries, Set.of())) {
            metadata.update(fileScope, Map.of(), groups.keySet());
            return Optional.empty();
        }
        SortedMap<Integer, IndexedPeriod> periods =
                base.map(index -> new TreeMap<>(index.periods())).orElseGet(TreeMap::new);
        Set<String> unused =
                keys(changed.keySet().stream().map(period -> periods.getOrDefault(period, IndexedPeriod.EMPTY)));
        unused.removeAll(keys(changed.values().stream()));
        retire(unused, head.sequence());
        periods.putAll(changed);
        return Optional.of(new PeriodIndex(head, periods, newFiles, this));
    }

    private static Set<String> keys(Stream<IndexedPeriod> periods) {
        return periods.flatMap(period -> period.groups().stream())
                .map(FileGroup::filesKey)
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** Notes when lists of files fell out of use, and deletes those that did so long ago. */
    private void retire(Set<String> unused, long now) {
        String scope = "retired " + fileScope;
        Set<String> expired = metadata.load(scope).entrySet().stream()
                .filter(entry -> now - Long.parseLong(entry.getValue()) > KEPT.toMillis())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        metadata.update(fileScope, Map.of(), expired);
        metadata.update(
                scope, unused.stream().collect(Collectors.toMap(key -> key, key -> Long.toString(now))), expired);
    }

    /** Deletes an index of which a part is missing or damaged. The caller's retry makes a new one. */
    private GalenaException discard() {
        metadata.update(periodScope, Map.of(), metadata.load(periodScope).keySet());
        return new GalenaException(
                ErrorCode.SOURCE_CHANGING, "The index of a table's files was incomplete. Try again.");
    }

    private static String text(Object value) {
        try {
            return JSON.writeValueAsString(value);
        } catch (JsonProcessingException fault) {
            throw new IllegalStateException(fault);
        }
    }

    private <T> T parse(String text, Class<T> type) {
        try {
            return JSON.readValue(text, type);
        } catch (JsonProcessingException damaged) {
            throw discard();
        }
    }
}
