package dev.galena.source.path;

import dev.galena.sql.GalenaException;
import dev.galena.storage.FileEntry;
import dev.galena.storage.FileSystem;
import dev.galena.storage.RemoteEntry;
import dev.galena.storage.RemoteFileSystem;
import java.io.File;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Detects files that belong to a {@link TableFormat}, and gives the error that refuses them. {@code reader} is the table
 * or path that the error names. It checks each folder once, so use one for each listing.
 */
public final class TableFormatDetector {
    private final FileSystem fileSystem;
    /** The folders that are known to have no marker of a table format. */
    private final Set<String> probed = new HashSet<>();
    /** The folders of which all names have been checked. */
    private final Set<String> listed = new HashSet<>();

    public TableFormatDetector(FileSystem fileSystem) {
        this.fileSystem = fileSystem;
    }

    /** Fails if an existing location is a table format or lies inside one. */
    public void requirePlain(String reader, String location) {
        List<String> resolved = fileSystem.resolveLinks(location);
        String real = resolved.get(0);
        throwIfPresent(check(reader, real, fileSystem.names(real)).or(() -> new Ancestors(resolved).check(reader)));
    }

    /** Fails if one of these locations lies inside a table format. All folders above them are probed at once. */
    public void requirePlainAbove(String reader, List<String> locations) {
        throwIfPresent(ancestors(locations).check(reader));
    }

    /** Fails if a listed folder, or any folder below it, is a table format. It sends no request. */
    public static void requirePlainBelow(String reader, RemoteEntry root) {
        root.folders()
                .forEach(folder -> throwIfPresent(checkFolder(reader, folder, folder.children(), folder.location())));
    }

    /** The error if a folder with these children is a table format. The error calls the folder {@code shown}. */
    public static Optional<GalenaException> checkFolder(
            String reader, FileEntry folder, List<FileEntry> children, String shown) {
        return TableFormat.of(children.stream().map(FileEntry::name).toList(), folder::namesIn)
                .map(format -> format.refusal(reader, shown));
    }

    public static void throwIfPresent(Optional<GalenaException> refusal) {
        if (refusal.isPresent()) {
            throw refusal.get();
        }
    }

    /** The folders above some locations, and above each symbolic link on the way to them. */
    public Ancestors ancestors(List<String> locations) {
        return new Ancestors(locations.stream()
                .flatMap(location -> fileSystem.resolveLinks(location).stream())
                .toList());
    }

    private Optional<GalenaException> check(String reader, String folder, Collection<String> names) {
        return TableFormat.of(names, name -> fileSystem.names(child(folder, name)))
                .map(format -> format.refusal(reader, folder));
    }

    /**
     * The folders above some locations. They may be large, or closed to the user, so they are probed for the
     * {@link TableFormat#MARKERS} instead of being listed.
     */
    public final class Ancestors {
        /** For each folder, innermost first, the names in it that lead to the locations. */
        private final Map<String, Set<String>> children = new LinkedHashMap<>();

        private final Set<String> toList = new HashSet<>();

        private Ancestors(List<String> locations) {
            for (String location : locations) {
                add(location);
                if (mayLieBesideAcidFolders(location)) {
                    parent(location).ifPresent(toList::add);
                }
            }
        }

        private void add(String location) {
            parent(location).ifPresent(folder -> {
                children.computeIfAbsent(folder, key -> new LinkedHashSet<>()).add(name(location));
                add(folder);
            });
        }

        /** The locations that must be probed. */
        public List<String> markers() {
            return children.keySet().stream()
                    .filter(folder -> !probed.contains(folder))
                    .flatMap(folder -> TableFormat.MARKERS.stream().map(marker -> child(folder, marker)))
                    .toList();
        }

        public Optional<GalenaException> check(String reader) {
            return check(reader, fileSystem.existing(markers()));
        }

        /** The error if one of the folders is a table format, given those of the {@link #markers} that exist. */
        public Optional<GalenaException> check(String reader, List<String> existing) {
            existing.forEach(this::add);
            for (Map.Entry<String, Set<String>> entry : children.entrySet()) {
                String folder = entry.getKey();
                Set<String> names = entry.getValue();
                boolean listing = toList.contains(folder) && !listed.contains(folder);
                if (listing) {
                    names.addAll(fileSystem.names(folder));
                }
                Optional<GalenaException> refusal = TableFormatDetector.this.check(reader, folder, names);
                if (refusal.isPresent()) {
                    return refusal;
                }
                probed.add(folder);
                if (listing) {
                    listed.add(folder);
                }
            }
            return Optional.empty();
        }
    }

    /**
     * Hive leaves older files beside its ACID folders, whose names cannot be probed for. So the folder of a file is
     * listed. On a remote file system that takes a request, which is spent only on files that are named as Hive's are.
     */
    private boolean mayLieBesideAcidFolders(String location) {
        return fileSystem instanceof RemoteFileSystem
                ? TableFormat.HIVE_FILE.matcher(name(location)).matches()
                : new File(location).isFile();
    }

    private static String name(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }

    /**
     * Absent for a bucket, and for the top of a file system. A top such as {@code /} or {@code file:/} keeps its slash.
     */
    private static Optional<String> parent(String location) {
        int slash = location.lastIndexOf('/');
        if (slash < 0 || location.endsWith("/") || location.startsWith("://", slash - 2)) {
            return Optional.empty();
        }
        return Optional.of(location.substring(0, location.indexOf('/') == slash ? slash + 1 : slash));
    }

    private static String child(String folder, String name) {
        return folder.indexOf('/') == folder.length() - 1 ? folder + name : folder + "/" + name;
    }
}
