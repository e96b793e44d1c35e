package dev.galena.server.postgres.meaning;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes random statements from the productions in {@code grammar.txt}. Each has an ORDER BY that decides its order, and
 * is valid in PostgreSQL unless a value is out of range.
 */
final class StatementGenerator {
    private static final Pattern SYMBOL = Pattern.compile("<(\\w+)(?::(\\w))?>");

    private final Random random;
    private final Map<String, List<String>> productions = new HashMap<>();
    private final Map<String, String> remembered = new HashMap<>();
    private boolean dimensionsOnly;

    StatementGenerator(long seed) throws IOException {
        random = new Random(seed);
        String symbol = "";
        for (String line : lines("grammar.txt")) {
            if (line.startsWith(" ")) {
                productions
                        .computeIfAbsent(symbol, key -> new ArrayList<>())
                        .addAll(List.of(line.strip().split(" ¦ ")));
            } else {
                symbol = line;
            }
        }
    }

    static List<String> lines(String resource) throws IOException {
        try (InputStream text = StatementGenerator.class.getResourceAsStream(resource)) {
            return new String(text.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .toList();
        }
    }

    String next() {
        remembered.clear();
        dimensionsOnly = random.nextInt(3) == 0;
        return expand(dimensionsOnly ? "cube_statement" : "statement", 2 + random.nextInt(3));
    }

    /** A symbol that has a leaf form counts towards the depth. A name after a colon repeats its first expansion. */
    private String expand(String symbol, int depth) {
        String leaf = dimensionsOnly && productions.containsKey(symbol + "_dimension")
                ? symbol + "_dimension"
                : symbol + "_leaf";
        boolean recursive = productions.containsKey(leaf);
        List<String> choices = Objects.requireNonNull(
                productions.get(recursive && (depth <= 1 || random.nextInt(5) == 0) ? leaf : symbol), symbol);
        return SYMBOL.matcher(choices.get(random.nextInt(choices.size()))).replaceAll(part -> {
            String text = remembered.containsKey(part.group())
                    ? remembered.get(part.group())
                    : expand(part.group(1), recursive ? depth - 1 : depth);
            if (part.group(2) != null) {
                remembered.put(part.group(), text);
            }
            return Matcher.quoteReplacement(text);
        });
    }
}
