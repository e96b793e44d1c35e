package dev.galena.source.file;

import dev.galena.model.TableDefinition;
import dev.galena.source.SourceErrors;
import dev.galena.sql.Sql;
import java.text.Normalizer;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Gives a column one name in all CSV files, where their headers spell it as {@code Order ID} and {@code order_id}. */
public final class HeaderNames {
    private static final Pattern SPACING = Pattern.compile("[\\s\\p{Z}\\p{Cf}_-]+");

    private HeaderNames() {}

    /** A name without its differences of case, spacing, hyphens and underscores. */
    public static String normalize(String name) {
        return SPACING.matcher(Normalizer.normalize(name, Normalizer.Form.NFKC))
                .replaceAll("")
                .toUpperCase(Locale.ROOT);
    }

    /**
     * Renames the files' columns, so that each has one spelling in all of them.
     *
     * @param fixed spellings to use even if no file has them
     * @param preferred spellings to use if some file has them; otherwise the first file's spelling is used
     */
    public static List<DataFile> align(List<DataFile> files, Collection<String> fixed, Collection<String> preferred) {
        IdentityHashMap<FileLayout, Map<String, Set<String>>> spellings = new IdentityHashMap<>();
        Map<String, Map<Set<String>, DataFile>> uses = new HashMap<>();
        for (DataFile file : files) {
            if (file.layout().format() == TableDefinition.Format.CSV && !spellings.containsKey(file.layout())) {
                Map<String, Set<String>> own = file.layout().columns().stream()
                        .map(FileLayout.Column::name)
                        .collect(Collectors.groupingBy(
                                HeaderNames::normalize, Collectors.mapping(Sql::fold, Collectors.toSet())));
                spellings.put(file.layout(), own);
                own.forEach((normalized, names) -> uses.computeIfAbsent(normalized, key -> new LinkedHashMap<>())
                        .putIfAbsent(names, file));
            }
        }
        Map<String, String> chosen = new HashMap<>();
        uses.forEach((normalized, own) -> {
            if (own.keySet().stream().allMatch(names -> names.size() == 1)) {
                chosen.put(normalized, choose(normalized, own, fixed, preferred));
            } else if (own.size() > 1) {
                List<DataFile> two = List.copyOf(own.values());
                throw SourceErrors.unreadable(
                        two.get(1).location(),
                        "it is unclear which of its headings are those of "
                                + two.get(0).location() + ", among "
                                + Sql.list(
                                        own.keySet().stream()
                                                .flatMap(Set::stream)
                                                .distinct()
                                                .sorted()
                                                .toList(),
                                        Sql::name)
                                + ". Rename them so that they differ in more than case and spacing.");
            }
        });
        IdentityHashMap<FileLayout, FileLayout> renamed = new IdentityHashMap<>();
        spellings.keySet().forEach(layout -> renamed.put(layout, rename(layout, chosen)));
        return files.stream()
                .map(file -> file.with(renamed.getOrDefault(file.layout(), file.layout())))
                .toList();
    }

    private static String choose(
            String normalized,
            Map<Set<String>, DataFile> uses,
            Collection<String> fixed,
            Collection<String> preferred) {
        Map.Entry<Set<String>, DataFile> first = uses.entrySet().iterator().next();
        FileLayout layout = first.getValue().layout();
        return fixed.stream()
                .filter(name -> normalize(name).equals(normalized))
                .findFirst()
                .or(() -> preferred.stream()
                        .filter(name -> uses.containsKey(Set.of(Sql.fold(name))))
                        .findFirst())
                .orElseGet(() -> layout.columns()
                        .get(layout.positionOf(first.getKey().iterator().next()).orElseThrow())
                        .name());
    }

    private static FileLayout rename(FileLayout layout, Map<String, String> chosen) {
        List<FileLayout.Column> columns = layout.columns().stream()
                .map(column -> {
                    String name = chosen.getOrDefault(normalize(column.name()), column.name());
                    return Sql.sameName(name, column.name())
                            ? column
                            : new FileLayout.Column(name, column.type(), column.notation());
                })
                .toList();
        return new FileLayout(layout.format(), layout.options(), columns, layout.dialect(), layout.revision());
    }
}
