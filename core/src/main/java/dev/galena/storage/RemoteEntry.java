package dev.galena.storage;

import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** A file or folder of a {@link RemoteFileSystem.Tree}. Only {@link #hasSibling} sends a request. */
public final class RemoteEntry implements FileEntry {
    private final RemoteFileSystem fileSystem;
    private final String uri;
    /** Absent for a folder. */
    private final Optional<RemoteFile.Listed> file;
    /**
     * A folder's key ends in a slash. So files are visited in the order of their URIs, and a file may share a folder's
     * name, as on S3.
     */
    private final Map<String, RemoteEntry> children = new TreeMap<>();

    private RemoteEntry(RemoteFileSystem fileSystem, String uri, Optional<RemoteFile.Listed> file) {
        this.fileSystem = fileSystem;
        this.uri = uri;
        this.file = file;
    }

    /** The root of a tree. */
    public static RemoteEntry of(RemoteFileSystem fileSystem, RemoteFileSystem.Tree tree) {
        RemoteEntry root = new RemoteEntry(fileSystem, tree.root(), Optional.empty());
        for (RemoteFile.Listed file : tree.files()) {
            RemoteEntry entry = new RemoteEntry(fileSystem, file.uri(), Optional.of(file));
            if (file.uri().equals(tree.root())) {
                return entry;
            }
            root.folderAt(entry.parent()).children.put(entry.name(), entry);
        }
        tree.hiddenFolders().forEach(root::folderAt);
        return root;
    }

    /** The folder with a URI at or below this one. It is added if it is new. */
    private RemoteEntry folderAt(String folder) {
        if (folder.length() <= uri.length()) {
            return this;
        }
        int slash = folder.indexOf('/', uri.length() + 1);
        String child = slash < 0 ? folder : folder.substring(0, slash);
        return children.computeIfAbsent(
                        child.substring(uri.length() + 1) + "/",
                        key -> new RemoteEntry(fileSystem, child, Optional.empty()))
                .folderAt(folder);
    }

    private String parent() {
        return uri.substring(0, uri.lastIndexOf('/'));
    }

    @Override
    public String location() {
        return uri;
    }

    @Override
    public String name() {
        return uri.substring(uri.lastIndexOf('/') + 1);
    }

    @Override
    public boolean nameMatches(PathMatcher pattern) {
        return pattern.matches(Path.of(name()));
    }

    @Override
    public boolean isFolder() {
        return file.isEmpty();
    }

    @Override
    public boolean isFile() {
        return file.isPresent();
    }

    @Override
    public FileAttributes attributes() {
        return new FileAttributes(
                isFolder(),
                isFile(),
                false,
                file.map(RemoteFile::bytes).orElse(0L),
                Instant.EPOCH,
                file.map(RemoteVersions::of).orElse(""),
                Optional.empty());
    }

    @Override
    public List<FileEntry> children() {
        return List.copyOf(children.values());
    }

    /** This folder and all folders below it, each before its children. */
    public Stream<RemoteEntry> folders() {
        return isFile()
                ? Stream.empty()
                : Stream.concat(Stream.of(this), children.values().stream().flatMap(RemoteEntry::folders));
    }

    @Override
    public List<String> namesIn(String child) {
        RemoteEntry folder = children.get(child + "/");
        return folder == null
                ? List.of()
                : folder.children.values().stream().map(RemoteEntry::name).toList();
    }

    @Override
    public boolean hasChild(String name) {
        return children.containsKey(name);
    }

    @Override
    public boolean hasSibling(String name) {
        return fileSystem.names(parent()).contains(name);
    }

    @Override
    public Path localPath(Function<RemoteFile, Path> cache) {
        return cache.apply(file.orElseThrow());
    }
}
