package dev.galena.storage;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** The files of this machine. */
public final class LocalFileSystem implements FileSystem {
    @Override
    public Optional<Listing> list(String location, List<String> probes) throws IOException {
        Path root = Path.of(location);
        try {
            return Optional.of(new Listing(new Entry(root, Optional.of(FileAttributes.of(root))), existing(probes)));
        } catch (NoSuchFileException missing) {
            return Optional.empty();
        }
    }

    /** Also gives none for a file, and for a folder that may not be listed. */
    @Override
    public List<String> names(String folder) {
        return names(new File(folder));
    }

    private static List<String> names(File folder) {
        String[] names = folder.list();
        return names == null ? List.of() : List.of(names);
    }

    @Override
    public List<String> existing(List<String> locations) {
        return locations.stream()
                .filter(location -> new File(location).exists())
                .toList();
    }

    @Override
    public List<String> resolveLinks(String location) {
        Path step = Path.of(location).toAbsolutePath();
        List<Path> paths = new ArrayList<>(List.of(LocalFiles.realPath(step)));
        for (Path folder = step.getParent(); folder != null; folder = folder.getParent()) {
            if (Files.isSymbolicLink(step)) {
                paths.add(LocalFiles.realPath(folder).resolve(String.valueOf(step.getFileName())));
            }
            step = folder;
        }
        return paths.stream()
                .map(path -> path.toString().replace(File.separatorChar, '/'))
                .toList();
    }

    /** Holds a path and not its text, since a name need not be valid in the system's encoding. */
    private record Entry(Path path, Optional<FileAttributes> known) implements FileEntry {
        @Override
        public String location() {
            return path.toString();
        }

        @Override
        public String name() {
            return String.valueOf(path.getFileName());
        }

        @Override
        public boolean nameMatches(PathMatcher pattern) {
            return pattern.matches(path.getFileName());
        }

        @Override
        public boolean isFolder() {
            return Files.isDirectory(path);
        }

        @Override
        public boolean isFile() {
            return Files.isRegularFile(path);
        }

        @Override
        public FileAttributes attributes() throws IOException {
            try {
                return known.isPresent() ? known.get() : FileAttributes.of(path);
            } catch (NoSuchFileException missing) {
                throw Files.isSymbolicLink(path)
                        ? new IOException("it is a link to something that does not exist", missing)
                        : missing;
            }
        }

        @Override
        public List<FileEntry> children() throws IOException {
            List<Path> children = new ArrayList<>();
            try (DirectoryStream<Path> stream = Files.newDirectoryStream(path)) {
                stream.forEach(children::add);
            } catch (DirectoryIteratorException fault) {
                throw Objects.requireNonNull(fault.getCause());
            }
            return children.stream()
                    .sorted()
                    .<FileEntry>map(child -> new Entry(child, Optional.empty()))
                    .toList();
        }

        @Override
        public List<String> namesIn(String child) {
            return names(new File(path.toFile(), child));
        }

        @Override
        public boolean hasChild(String name) {
            return Files.exists(path.resolve(name));
        }

        @Override
        public boolean hasSibling(String name) {
            return Files.exists(path.resolveSibling(name));
        }

        @Override
        public Path localPath(Function<RemoteFile, Path> cache) {
            return path;
        }
    }
}
