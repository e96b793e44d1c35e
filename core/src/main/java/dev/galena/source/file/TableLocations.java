package dev.galena.source.file;

import dev.galena.model.LocatedText;
import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.source.SourceFile;
import dev.galena.storage.LocalFiles;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Tells which paths belong to tables, without listing any files. */
public final class TableLocations {
    private TableLocations() {}

    /** Finds a table whose root lies in a folder, or that would include a new file below that folder. The folder is given by its real path, and the file relative to it. */
    public static Optional<String> tableAt(Model model, Path folder, Path file) {
        return model.tables().stream()
                .filter(table -> table.origin() instanceof TableDefinition.Stored stored
                        && Stream.concat(
                                        Stream.of(stored.files()),
                                        stored.corrections().map(TableDefinition.Corrections::files).stream())
                                .anyMatch(files -> !files.isRemote() && overlaps(model, files.path(), folder, file)))
                .map(TableDefinition::name)
                .findFirst();
    }

    /** Tests whether a table's path includes a {@link SourceFile#location}. The file need not exist any more. */
    public static Predicate<String> includedIn(Model model, String table) {
        TableDefinition.Origin origin = model.table(table).orElseThrow().origin();
        if (origin instanceof TableDefinition.Union union) {
            return union.members().stream()
                    .map(member -> includedIn(model, member))
                    .reduce(location -> false, Predicate::or);
        }
        if (origin instanceof TableDefinition.Hive hive) {
            return location -> location.startsWith(hive.name() + "/");
        }
        TableDefinition.FileSet files = ((TableDefinition.Stored) origin).files();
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

    /** Whether two tables, or members of theirs, have the same source, or one lies in the other's folder. Links are resolved. */
    public static boolean overlap(Model model, String first, String second) {
        return origins(model, first)
                .anyMatch(one -> origins(model, second).anyMatch(other -> overlap(model, one, other)));
    }

    private static Stream<TableDefinition.Origin> origins(Model model, String table) {
        return model.table(table).map(TableDefinition::origin).stream()
                .flatMap(origin -> origin instanceof TableDefinition.Union union
                        ? union.members().stream().flatMap(member -> origins(model, member))
                        : Stream.of(origin));
    }

    private static boolean overlap(Model model, TableDefinition.Origin first, TableDefinition.Origin second) {
        if (first instanceof TableDefinition.Hive one && second instanceof TableDefinition.Hive other) {
            return one.name().toString().equals(other.name().toString());
        }
        if (!(first instanceof TableDefinition.Stored one && second instanceof TableDefinition.Stored other)) {
            return false;
        }
        if (one.files().isRemote() || other.files().isRemote()) {
            return one.files().path().value().equals(other.files().path().value());
        }
        PathGlob ours = PathGlob.parse(model.directory(), one.files().path());
        PathGlob theirs = PathGlob.parse(model.directory(), other.files().path());
        return one.files().path().value().equals(other.files().path().value())
                || holds(model, ours, theirs)
                || holds(model, theirs, ours);
    }

    private static boolean holds(Model model, PathGlob outer, PathGlob inner) {
        return outer.patterns().isEmpty()
                && LocalFiles.realPath(model.directory().resolve(inner.root()))
                        .startsWith(LocalFiles.realPath(model.directory().resolve(outer.root())));
    }

    private static boolean overlaps(Model model, LocatedText path, Path folder, Path file) {
        PathGlob glob = PathGlob.parse(model.directory(), path);
        Path root = LocalFiles.realPath(model.directory().resolve(glob.root()));
        if (!folder.startsWith(root) || root.equals(folder)) {
            return root.startsWith(folder);
        }
        return glob.matches(root.relativize(folder.resolve(file)));
    }
}
