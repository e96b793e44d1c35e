package dev.galena.source.file;

import dev.galena.model.TableDefinition;
import dev.galena.source.SourceErrors;
import dev.galena.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The file formats on the class path. */
public final class FileFormats {
    private static final Pattern EXTENSION = Pattern.compile(".*?\\.([^.]+)(\\.gz)?");
    private static final Map<TableDefinition.Format, FileFormat> BY_ID =
            ServiceLoader.load(FileFormat.class, FileFormat.class.getClassLoader()).stream()
                    .map(ServiceLoader.Provider::get)
                    .collect(Collectors.toUnmodifiableMap(FileFormat::id, format -> format));
    private static final Map<String, FileFormat> BY_EXTENSION = BY_ID.values().stream()
            .flatMap(format -> format.extensions().stream().map(extension -> Map.entry(extension, format)))
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    private FileFormats() {}

    static FileFormat of(TableDefinition.Format id) {
        FileFormat format = BY_ID.get(id);
        if (format == null) {
            throw new IllegalStateException("No FileFormat for " + id + " is named in META-INF/services");
        }
        return format;
    }

    /** Whether some format has this extension, given in lower case and without the dot. */
    public static boolean isKnownExtension(String extension) {
        return BY_EXTENSION.containsKey(extension);
    }

    /** The format that a file's extension stands for. A final {@code .gz} is ignored. */
    static FileFormat byExtension(String location) {
        Matcher name = EXTENSION.matcher(Sql.fold(location.substring(location.lastIndexOf('/') + 1)));
        FileFormat format = BY_EXTENSION.get(name.matches() ? name.group(1) : "");
        if (format == null) {
            List<String> names = Stream.of(TableDefinition.Format.values())
                    .map(id -> Sql.fold(id.name()))
                    .toList();
            throw SourceErrors.unreadable(
                    location,
                    "its name does not say what it holds. Set the table's `format` to "
                            + String.join(", ", names.subList(0, names.size() - 1)) + " or "
                            + names.get(names.size() - 1)
                            + "; if it is not data, move it away or narrow `path` with a glob.");
        }
        return format;
    }
}
