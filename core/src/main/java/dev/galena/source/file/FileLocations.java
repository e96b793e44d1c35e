package dev.galena.source.file;

import dev.galena.model.LocatedText;
import dev.galena.model.Model;
import dev.galena.model.RemoteUri;
import dev.galena.model.TableDefinition;
import dev.galena.source.Connector;
import dev.galena.source.SourceFile;
import dev.galena.source.path.PathGlob;
import dev.galena.source.path.TablePath;
import dev.galena.storage.LocalFiles;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Tells which paths belong to a set of files, without listing it. */
final class FileLocations {
    private FileLocations() {}

    /** Tells whether a {@link SourceFile#location}, which need not exist any more, belongs to a set of files. */
    static Predicate<String> includedIn(Model model, TableDefinition.FileSet files) {
        if (files.isRemote()) {
            return TablePath.of(model, files)::includes;
        }
        PathGlob glob = PathGlob.parse(model.directory(), files.path());
        Path project = model.directory().toAbsolutePath().normalize();
        Path root = project.resolve(glob.root()).normalize();
        // Prefixes are compared first, which is fast. Years of files are tested, and most belong to other tables.
        List<String> prefixes = Stream.of(root, project.relativize(root))
                .map(path -> path.toString().replace(File.separatorChar, '/'))
                .toList();
        return location -> {
            if (prefixes.stream().noneMatch(location::startsWith)) {
                return false;
            }
            Path file = project.resolve(location).normalize();
            return file.startsWith(root) && glob.matches(root.relativize(file));
        };
    }

    /** Whether two sets have the same path, or one lies in the other's folder, however the paths are spelt. */
    static boolean overlap(Model model, TableDefinition.FileSet one, TableDefinition.FileSet other) {
        if (one.isRemote() || other.isRemote()) {
            return RemoteUri.canonical(one.path().value())
                    .equals(RemoteUri.canonical(other.path().value()));
        }
        PathGlob ours = PathGlob.parse(model.directory(), one.path());
        PathGlob theirs = PathGlob.parse(model.directory(), other.path());
        return one.path().value().equals(other.path().value())
                || holds(model, ours, theirs)
                || holds(model, theirs, ours);
    }

    private static boolean holds(Model model, PathGlob outer, PathGlob inner) {
        return outer.patterns().isEmpty()
                && LocalFiles.realPath(model.directory().resolve(inner.root()))
                        .startsWith(LocalFiles.realPath(model.directory().resolve(outer.root())));
    }

    /** See {@link Connector#overlapsFolder}. */
    static boolean overlapsFolder(Model model, LocatedText path, Path folder, Path file) {
        PathGlob glob = PathGlob.parse(model.directory(), path);
        Path root = LocalFiles.realPath(model.directory().resolve(glob.root()));
        if (!folder.startsWith(root) || root.equals(folder)) {
            return root.startsWith(folder);
        }
        return glob.matches(root.relativize(folder.resolve(file)));
    }
}
