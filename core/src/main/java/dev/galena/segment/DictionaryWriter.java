package dev.galena.segment;

import dev.galena.catalog.StoredFile;
import dev.galena.catalog.Warehouse;
import dev.galena.engine.SqlWithFiles;
import dev.galena.measure.GlobalDictionary;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Tracks the files of a cube's dictionaries while an update adds to them. New entries are committed with the next
 * segment.
 */
public final class DictionaryWriter {
    private static final int FILES_BEFORE_PACKING = 8;

    private final BuildContext buildContext;
    private final Map<String, List<StoredFile>> files;

    DictionaryWriter(BuildContext buildContext) {
        this.buildContext = buildContext;
        files = new TreeMap<>(buildContext.status().state().settings().dictionaries());
    }

    Map<String, List<StoredFile>> files() {
        return Map.copyOf(files);
    }

    void reset(String id) {
        files.remove(id);
    }

    /** The files that may hold entries of a shard. */
    public List<Path> paths(GlobalDictionary dictionary, DictionaryShard shard) {
        return filesOf(dictionary).stream()
                .filter(file -> DictionaryShard.of(file).overlaps(shard))
                .map(buildContext::path)
                .toList();
    }

    public long size(GlobalDictionary dictionary) {
        return filesOf(dictionary).stream().mapToLong(StoredFile::rows).sum();
    }

    /** Returns the first free number. Fails unless {@code count} numbers are free. */
    public long reserve(GlobalDictionary dictionary, long count) {
        long next = dictionary.firstNumber() + size(dictionary);
        if (next + count > GlobalDictionary.CAPACITY) {
            throw new GalenaException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "An exact distinct count of " + buildContext.status().cube().name() + " has " + size(dictionary)
                            + " values, and no room for more. Use approx_count_distinct.");
        }
        return next;
    }

    /** A file of new entries. It gets a folder of its own, because it outlives the layer. */
    public static BuildTask.Copy entriesFile(DictionaryShard shard, SqlWithFiles select) {
        return new BuildTask.Copy(Warehouse.newId(), shard.fileName(), select);
    }

    /**
     * Adds new files, at most one for each shard. A shard that then has too many gets its newest ones packed into one.
     */
    public void append(GlobalDictionary dictionary, List<StoredFile> entries) {
        List<StoredFile> all = new ArrayList<>(filesOf(dictionary));
        List<BuildTask> packing = new ArrayList<>();
        for (StoredFile file : entries) {
            if (file.rows() == 0) {
                continue;
            }
            all.add(file);
            List<StoredFile> alike = all.stream()
                    .filter(other -> other.name().equals(file.name()))
                    .toList();
            if (alike.size() > FILES_BEFORE_PACKING) {
                List<StoredFile> tail = tailOf(alike);
                buildContext.requireIntact(tail);
                SqlWithFiles select = GlobalDictionary.entriesQuery(
                        tail.stream().map(buildContext::path).toList());
                packing.add(
                        BuildTask.ofCopies(List.of(), List.of(entriesFile(DictionaryShard.of(file), select)), true));
                all.removeAll(tail);
            }
        }
        buildContext.runAll(packing).forEach(packed -> all.addAll(packed.copies()));
        if (!all.isEmpty()) {
            files.put(dictionary.id(), List.copyOf(all));
        }
    }

    /**
     * The newest files, as far back as they are of similar size. Packing only those rewrites each entry just a few
     * times.
     */
    private static List<StoredFile> tailOf(List<StoredFile> all) {
        int first = all.size() - 1;
        long rows = all.get(first).rows();
        while (first > 0 && (first == all.size() - 1 || all.get(first - 1).rows() <= 2 * rows)) {
            rows += all.get(--first).rows();
        }
        return all.subList(first, all.size());
    }

    private List<StoredFile> filesOf(GlobalDictionary dictionary) {
        return files.getOrDefault(dictionary.id(), List.of());
    }
}
