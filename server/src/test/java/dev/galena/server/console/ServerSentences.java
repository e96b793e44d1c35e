package dev.galena.server.console;

import static dev.galena.server.console.SourceStrings.VALUE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The sentences and phrases in the sources whose messages can reach the console. */
final class ServerSentences {
    private static final List<String> MODULES = List.of("core", "server", "lake", "spark");

    /** Code that speaks only to other clients or to whoever starts the server, and fallbacks that nobody is told of. */
    private static final Pattern ELSEWHERE = Pattern.compile("/(init|postgres|kylin|memory)/"
            + "|/(\\w+Metrics|PlanText|Webhook|ServerOptions|OidcOptions|Endpoint|TlsCertificate|UserStore)\\.java");

    /** A sentence ends at a full stop, or at a value that is followed by a capitalized word. */
    private static final Pattern SENTENCE_END = Pattern.compile(
            "(?<=[.?])(?<!\\.\\.)(?: +|(?<=[\\w`\")][.?]|\\}\\.)(?=\\{}$))|(?<=\\{}) (?=[A-Z][a-z]* )|\n");

    /** Nothing tells where one of these ends and the next begins. */
    private static final Pattern ADJACENT_VALUES = Pattern.compile("\\{}(?: ?\\{})+");

    private static final Pattern SQL_STRING = Pattern.compile("(?<!\\w)'[^']*'");

    /**
     * Prose starts with a capitalized word, ends with a full stop, or has one of English's small words. Names have none
     * of these, and SQL's keywords are all capitals.
     */
    private static final Pattern PROSE =
            Pattern.compile("^(?:A|[A-Z][a-z]+)(?::? |\\.$)|(?:^| )[a-z]+ .*\\.$|^\\{} [a-z]+\\.$"
                    + "|(?:^| )(?:an?|the|its?|is|was|has|no|not|cannot|of|for|and|or|than|such as|changed)(?: |$)");

    private ServerSentences() {}

    /** Each sentence, phrase or other string, with the first file that has it. */
    static Map<String, Path> read(Path root) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String module : MODULES) {
            try (Stream<Path> paths = Files.walk(root.resolve(module + "/src/main/java"))) {
                paths.filter(path -> path.toString().endsWith(".java"))
                        .filter(path -> !ELSEWHERE
                                .matcher(root.relativize(path).toString().replace('\\', '/'))
                                .find())
                        .sorted()
                        .forEach(files::add);
            }
        }
        Map<String, Path> sentences = new LinkedHashMap<>();
        SourceStrings.read(files)
                .forEach((file, strings) -> strings.stream()
                        .flatMap(text -> SENTENCE_END.splitAsStream(merged(text)))
                        .forEach(sentence -> sentences.putIfAbsent(sentence.strip(), file)));
        return sentences;
    }

    private static String merged(String text) {
        return ADJACENT_VALUES.matcher(text).replaceAll(VALUE);
    }

    static boolean isProse(String text) {
        return (text.contains(" ") || text.endsWith("."))
                && PROSE.matcher(SQL_STRING.matcher(text).replaceAll("")).find();
    }
}
