package dev.galena.source.lake;

import dev.galena.model.TableDefinition;
import dev.galena.source.SourceContext;
import dev.galena.source.path.TableFormat;
import dev.galena.source.path.TablePath;
import dev.galena.storage.FileSystem;
import dev.galena.storage.LocalFileSystem;
import java.io.File;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * A {@code path} that names an Iceberg or Delta Lake table.
 *
 * @param table the table's folder, as the model spells it
 * @param folder the same as an absolute path or a URI
 * @param metadataFile the absolute path or URI of the Iceberg metadata file that the model names, if it names one
 */
public record LakePath(TableFormat format, String table, String folder, Optional<String> metadataFile) {
    private static final Pattern METADATA_FILE = Pattern.compile("(?s)(?:^|/)(?:metadata/)?[^/]*$");

    /** Looks for a table at a path, without listing its data files. A glob names none. */
    public static Optional<LakePath> find(SourceContext context, TableDefinition.FileSet files) {
        TablePath path = TablePath.of(context.model(), files);
        if (!path.glob().patterns().isEmpty()) {
            return Optional.empty();
        }
        String root = files.isRemote()
                ? path.root()
                : context.model().directory().resolve(path.root()).toString().replace(File.separatorChar, '/');
        if (isMetadataFile(root)) {
            return Optional.of(
                    new LakePath(TableFormat.ICEBERG, tableOf(path.root()), tableOf(root), Optional.of(root)));
        }
        FileSystem fileSystem =
                files.isRemote() ? context.remote().orElseThrow().fileSystem(root) : new LocalFileSystem();
        return TableFormat.withLogAt(fileSystem, root)
                .map(format -> new LakePath(format, tableOf(path.root()), root, Optional.empty()));
    }

    /** Whether a path is that of an Iceberg metadata file. */
    public static boolean isMetadataFile(String path) {
        return TableFormat.isIcebergMetadata(path.substring(path.lastIndexOf('/') + 1));
    }

    /** The folder of the table that a path would name. It stays the same when the path moves to a newer metadata file. */
    public static String tableOf(String path) {
        String folder = isMetadataFile(path) ? METADATA_FILE.matcher(path).replaceFirst("") : path;
        return folder.isEmpty() ? "." : folder;
    }

    /** Fails if the model says how to read the files, since the table's log does that. */
    public void requireNoFileSettings(TableDefinition.FileSet files, boolean hasCorrections) {
        Map<String, Boolean> settings = new TreeMap<>(Map.of(
                "format",
                files.format()
                        .filter(given -> given != TableDefinition.Format.PARQUET)
                        .isPresent(),
                "ready",
                files.ready().isPresent(),
                "partitions",
                !files.partitions().isEmpty(),
                "columns",
                !files.columns().isEmpty(),
                "csv",
                !files.csv().equals(TableDefinition.Csv.DEFAULT),
                "corrections",
                hasCorrections));
        settings.forEach((key, given) -> {
            if (given) {
                throw files.path()
                        .position()
                        .error(table + " is " + format.phrase() + ", whose log describes it. Remove \"" + key + "\"."
                                + (key.equals("columns") ? " To convert a column, add a `computed` one." : ""));
            }
        });
    }
}
