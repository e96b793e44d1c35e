package dev.galena.source.file;

import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteStorage;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds table formats on HDFS and S3. Each refusal is in the name of a reader. */
public final class RemoteFormats {
    private RemoteFormats() {}

    /** Fails if a folder above one of these URIs is a table format. All folders are probed at once. */
    public static void requirePlainAround(String reader, Collection<String> uris, RemoteStorage storage) {
        Map<String, Set<String>> names = new LinkedHashMap<>();
        for (String uri : uris) {
            addParents(uri, folder -> true, names);
            if (TableFormat.HIVE_FILE.matcher(nameOf(uri)).matches()) {
                parentOf(uri)
                        .ifPresent(folder -> storage.names(folder)
                                .forEach(name -> addParents(folder + "/" + name, folder::equals, names)));
            }
        }
        List<String> markers = names.keySet().stream()
                .flatMap(folder -> TableFormat.MARKERS.stream().map(marker -> folder + "/" + marker))
                .toList();
        storage.existing(markers).forEach(marker -> addParents(marker, folder -> true, names));
        names.forEach((folder, own) -> TableFormat.of(own, name -> storage.names(folder + "/" + name))
                .ifPresent(format -> {
                    throw format.refusal(reader, folder);
                }));
    }

    /** Fails if a table format at or below a root has a wanted file or folder. It needs no request. */
    public static void requirePlainBelow(
            String reader, String root, RemoteStorage.Tree tree, Predicate<String> wanted) {
        List<String> uris = Stream.concat(tree.files().stream().map(RemoteFile::uri), tree.hiddenFolders().stream())
                .toList();
        Map<String, Set<String>> names = new HashMap<>();
        uris.forEach(uri -> addParents(uri, folder -> folder.length() >= root.length(), names));
        for (String folder : new TreeSet<>(names.keySet())) {
            TableFormat.of(
                            names.getOrDefault(folder, Set.of()),
                            name -> names.getOrDefault(folder + "/" + name, Set.of()))
                    .filter(format -> wanted.test(folder)
                            || uris.stream().anyMatch(uri -> uri.startsWith(folder + "/") && wanted.test(uri)))
                    .ifPresent(format -> {
                        throw format.refusal(reader, folder);
                    });
        }
    }

    /** Notes each name on the way to a URI under its folder, upwards while the folders are of interest. */
    private static void addParents(String uri, Predicate<String> ofInterest, Map<String, Set<String>> names) {
        parentOf(uri).filter(ofInterest).ifPresent(folder -> {
            boolean known = names.containsKey(folder);
            names.computeIfAbsent(folder, key -> new TreeSet<>()).add(nameOf(uri));
            if (!known) {
                addParents(folder, ofInterest, names);
            }
        });
    }

    private static String nameOf(String uri) {
        return uri.substring(uri.lastIndexOf('/') + 1);
    }

    /** Absent for a bucket, or the top of a file system. */
    private static Optional<String> parentOf(String uri) {
        int slash = uri.lastIndexOf('/');
        return slash < 0 || uri.substring(0, slash).endsWith(":/")
                ? Optional.empty()
                : Optional.of(uri.substring(0, slash));
    }
}
