package dev.galena.init;

import dev.galena.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A file's path below a folder, without the parts that vary within one table: dates, numbers and partition values.
 *
 * @param stem the path without its extension, with {@link #VARIES} for each such part
 * @param extension in lower case and without {@code .gz}
 */
record PathPattern(String stem, String extension) {
    private static final String VARIES = "\0";
    private static final String MONTH = "(?<![a-z])(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
            + "|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?|q[1-4])(?![a-z])|十?[一二三四五六七八九十]月";
    private static final String VARYING_PART =
            "(\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|" + MONTH + "|\\d+[年月日]?)";
    private static final Pattern VARYING =
            Pattern.compile("(?i)^part-.*|" + VARYING_PART + "([-_. ]?" + VARYING_PART + ")*+");
    /**
     * The number that a browser or a file manager adds to a copy, as in {@code sales (1)}. It is not a varying part.
     */
    private static final Pattern COPY = Pattern.compile("\\(\\d{1,2}\\)$");

    private static final Pattern COPY_ENDING = Pattern.compile("(?i)[-_ ]*(\\(\\d+\\)|copy|kopie|副本)$");
    private static final Pattern NAME = Pattern.compile("(?si)(.*?)(\\.(?!gz$)[a-z]+)?(\\.gz)?");
    private static final Set<String> GENERIC_WORDS = Set.of(
            "data", "part", "export", "exports", "file", "files", "csv", "parquet", "raw", "output", "chunk", "batch",
            "day", "daily", "week", "month", "year");

    static PathPattern of(Path relative) {
        List<String> parts = new ArrayList<>();
        for (int index = 0; index < relative.getNameCount() - 1; index++) {
            String folder = relative.getName(index).toString();
            parts.add(
                    folder.indexOf('=') > 0
                            ? folder.substring(0, folder.indexOf('=') + 1) + VARIES
                            : VARYING.matcher(folder).replaceAll(VARIES));
        }
        String name = baseName(relative);
        String original = COPY.matcher(name).replaceFirst("");
        parts.add(VARYING.matcher(original).replaceAll(VARIES) + name.substring(original.length()));
        return new PathPattern(String.join("/", parts), extension(relative));
    }

    /** The extension with its dot, or empty if there is none. */
    static String extension(Path file) {
        return Sql.fold(part(file, 2));
    }

    static String baseName(Path file) {
        return part(file, 1);
    }

    private static String part(Path file, int group) {
        Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
        return name.matches() && name.group(group) != null ? name.group(group) : "";
    }

    /** Whether a folder holds a partition of its parent's table, as {@code dt=2024-01-05} and {@code 2024} do. */
    static boolean isPartitionFolder(Path folder) {
        String name = String.valueOf(folder.getFileName());
        return name.indexOf('=') > 0 || VARYING.matcher(name).matches();
    }

    /** A table name, made of the words that the files' paths have in common. */
    String tableName() {
        return UniqueNames.snake(stem.replaceAll("[^/]*=" + VARIES, ""));
    }

    static boolean isGenericName(String name) {
        return GENERIC_WORDS.containsAll(UniqueNames.words(name));
    }

    /** Globs that match these files, the most readable first. The last one lists their top-level names. */
    List<String> globs(List<Path> files) {
        List<String> endings = files.stream()
                .map(file -> String.valueOf(file.getFileName())
                        .substring(baseName(file).length()))
                .distinct()
                .toList();
        String ending = endings.get(0);
        if (endings.size() > 1) {
            ending = endings.stream().allMatch(own -> own.startsWith(extension))
                    ? extension + "*"
                    : Pattern.compile("[a-z]")
                                    .matcher(extension)
                                    .replaceAll(letter ->
                                            "[$0" + (char) (letter.group().charAt(0) - 'a' + 'A') + "]")
                            + "*";
        }
        String literal = escape(stem);
        String loose = literal.replace(VARIES, "*") + ending;
        String listed = files.stream()
                .map(file -> escape(file.getName(0).toString()))
                .distinct()
                .collect(Collectors.joining(",", "{", "}*"));
        return List.of(
                loose,
                literal.replace(VARIES, "[0-9]*") + ending,
                literal.replace(VARIES, "*[0-9]") + ending,
                listed + loose.replaceFirst("[^/]*", ""));
    }

    private static String escape(String name) {
        return name.replaceAll("[*?\\[\\]{},\\\\]", "\\\\$0");
    }

    /**
     * Whether this names a copy of one of the others, as {@code sales (1)} and {@code sales - Copy} do of {@code
     * sales}.
     */
    boolean isCopyOfAny(Set<PathPattern> others) {
        Matcher copy = COPY_ENDING.matcher(stem);
        return copy.find() && others.contains(new PathPattern(stem.substring(0, copy.start()), extension));
    }

    boolean varies() {
        return stem.contains(VARIES);
    }
}
