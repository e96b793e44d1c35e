package dev.galena.source.path;

import dev.galena.model.LocatedText;
import dev.galena.model.Model;
import dev.galena.model.RemoteUri;
import dev.galena.model.TableDefinition;
import dev.galena.storage.HiddenNames;
import java.io.File;
import java.nio.file.Path;
import java.util.List;

/**
 * A table's {@code path}, split at its first glob pattern.
 *
 * @param root the part before the pattern, as the locations of the table's files begin: a URI, or a path that may be
 *     relative to the project
 */
public record TablePath(String root, PathGlob glob) {
    public static TablePath of(Model model, TableDefinition.FileSet files) {
        LocatedText path = files.path();
        if (!files.isRemote()) {
            PathGlob glob = PathGlob.parse(model.directory(), path);
            return new TablePath(rootOf(glob), glob);
        }
        RemoteUri uri = RemoteUri.parse(path.value()).orElseThrow();
        PathGlob glob = PathGlob.parse(
                new LocatedText(uri.path().isEmpty() ? "/" : uri.path(), path.position()), (root, part) -> false);
        String folder = rootOf(glob);
        return new TablePath(uri.scheme() + "://" + uri.authority() + (folder.equals("/") ? "" : folder), glob);
    }

    private static String rootOf(PathGlob glob) {
        return glob.root().normalize().toString().replace(File.separatorChar, '/');
    }

    /** For a remote table, whether a file at a URI would match the path without being hidden. */
    public boolean includes(String location) {
        String uri = RemoteUri.canonical(location);
        String folder = RemoteUri.canonical(root);
        if (!uri.startsWith(folder + "/")) {
            return uri.equals(folder);
        }
        List<String> names = List.of(uri.substring(folder.length() + 1).split("/", -1));
        String file = names.get(names.size() - 1);
        return glob.matches(names.stream().map(Path::of).toList())
                && names.subList(0, names.size() - 1).stream().noneMatch(HiddenNames::isHidden)
                && (!HiddenNames.isHidden(file) || HiddenNames.isCopying(file));
    }
}
