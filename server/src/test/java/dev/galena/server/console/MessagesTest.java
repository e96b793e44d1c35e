package dev.galena.server.console;

import static dev.galena.server.console.MessageCatalogue.CONTROL;
import static dev.galena.server.console.MessageCatalogue.SLOT;
import static dev.galena.server.console.SourceStrings.VALUE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Keeps the console's catalogue of messages in step with the sentences in the sources. */
class MessagesTest {
    /** These hold what several expressions make together, so their templates are no single string of the sources. */
    private static final List<String> ASSEMBLED = List.of("assembled", "names");

    /** This holds the messages of DuckDB and the YAML parser. */
    private static final String LIBRARIES = "libraries";

    /** Strings that read as prose, but that only programs read. */
    private static final Set<String> NEVER_SHOWN = Set.of(
            "Bad value in column",
            "Bad value in column {}:",
            "Basic realm=\"Galena\", charset=\"UTF-8\"",
            "Mismatch Type",
            "Not implemented",
            "Out of Memory",
            "Parameter Not Allowed",
            "not implemented",
            "database has been invalidated because of a previous fatal error",
            "rows and hashes",
            "salt of {}");

    /** A command or flag that the console has a control for. It has none for advice as YAML, or a cube that is gone. */
    private static final Pattern HAS_CONTROL =
            Pattern.compile("galena (sync|build|merge|audit|drop|seal|unseal|explain|advise)\\b(?![^`]*--(yaml|all))"
                    + "|(?<!--all )--(repair|force|allow-deletes|allow-empty|confirm|source)\\b");

    private static final Pattern COMMAND_OR_FLAG = Pattern.compile("`galena \\w|--[a-z]|GALENA_OPTS");

    private static final Map<String, String> CHINESE = MessageCatalogue.chinese(MessageCatalogue.subjects());
    private static final Map<String, String> ENGLISH = MessageCatalogue.read("messages/en.json");

    private static Map<String, Path> source;

    @BeforeAll
    static void readSources() throws IOException {
        source = ServerSentences.read(Path.of(".."));
    }

    @Test
    void everySentenceHasItsChinese() {
        Set<String> templates =
                CHINESE.keySet().stream().map(MessagesTest::bare).collect(Collectors.toSet());
        List<String> assembled = MessageCatalogue.chinese(ASSEMBLED).keySet().stream()
                .map(MessagesTest::bare)
                .toList();
        List<String> missing = source.keySet().stream()
                .filter(text -> ServerSentences.isProse(text) && !NEVER_SHOWN.contains(text))
                .filter(text -> !templates.contains(text))
                .filter(text -> assembled.stream().noneMatch(asPattern(text).asPredicate()))
                .map(text -> "  " + new TextNode(numbered(text)) + ": \"\",    from "
                        + source.get(text).getFileName())
                .toList();
        assertNone(
                missing, "Add these to a file messages/zh-*.json, with the slots' kinds that base/template.js lists");
    }

    @Test
    void everyTemplateIsInTheSources() {
        Set<String> fragments = source.keySet().stream()
                .flatMap(text -> Stream.concat(Stream.of(text), Arrays.stream(text.split("\\{}|(?<!\\w)'|'(?!\\w)"))))
                .map(text -> String.join(" ", words(text)))
                .collect(Collectors.toSet());
        List<String> unused = new ArrayList<>();
        for (String subject : MessageCatalogue.subjects()) {
            MessageCatalogue.chinese(List.of(subject)).keySet().stream()
                    .filter(template -> !subject.equals(LIBRARIES) && !source.containsKey(bare(template)))
                    .filter(template -> !ASSEMBLED.contains(subject) || !isMadeOf(words(bare(template)), fragments))
                    .forEach(template -> unused.add("  " + new TextNode(template) + "    in zh-" + subject + ".json"));
        }
        ENGLISH.keySet().stream()
                .filter(template -> !CHINESE.containsKey(template))
                .forEach(template -> unused.add("  " + new TextNode(template) + "    in en.json"));
        assertNone(unused, "Remove these from messages/, or word them as the sources now do");
        assertThat(source.keySet()).containsAll(NEVER_SHOWN);
    }

    @Test
    void wordingsHaveTheSlotsOfTheirTemplatesAndNameControlsThatExist() {
        Set<String> texts = MessageCatalogue.read("texts/en.json").keySet();
        BiConsumer<String, String> check = (template, wording) -> {
            List<String> slots = groups(SLOT, template);
            assertThat(slots)
                    .as(template)
                    .isEqualTo(IntStream.range(0, slots.size())
                            .mapToObj(String::valueOf)
                            .toList());
            assertThat(bare(template)).as("the slots' kinds").doesNotContainPattern("\\{\\d");
            assertThat(groups(SLOT, wording))
                    .as(wording)
                    .hasSameElementsAs(groups(SLOT, template.replaceAll("\\{\\d:option}", "")));
            assertThat(groups(CONTROL, wording)).as(wording).isSubsetOf(texts);
            assertThat(wording).as(template).isNotBlank();
        };
        CHINESE.forEach(check);
        ENGLISH.forEach(check);
    }

    @Test
    void messagesNameControlsOrSayThatACommandIsForTheServer() {
        List<String> faults = new ArrayList<>();
        CHINESE.forEach((template, chinese) -> Map.of(
                        "on the server", ENGLISH.getOrDefault(template, template), "服务器上", chinese)
                .forEach((onTheServer, wording) -> {
                    if (HAS_CONTROL.matcher(wording).find()
                            || wording.contains(":option}")
                            || (COMMAND_OR_FLAG.matcher(wording).find()
                                    && !wording.replace("On ", "on ").contains(onTheServer))) {
                        faults.add("  " + new TextNode(template) + ": " + new TextNode(wording));
                    }
                }));
        assertNone(faults, "Name the control, as in {job.sync}, or say \"on the server\". English goes in en.json");
    }

    @Test
    void theConsoleLoadsEachTemplateOnce() throws IOException {
        List<String> subjects = MessageCatalogue.subjects();
        assertThat(Files.readString(MessageCatalogue.CONSOLE.resolve("base/messages.js")))
                .contains(subjects.stream().map(subject -> '"' + subject + '"').toList());
        assertThat(subjects.stream().flatMap(subject -> MessageCatalogue.chinese(List.of(subject)).keySet().stream()))
                .doesNotHaveDuplicates();
    }

    private static void assertNone(List<String> lines, String advice) {
        assertThat(lines)
                .withFailMessage(() -> advice + ":\n" + String.join("\n", lines))
                .isEmpty();
    }

    private static String bare(String template) {
        return SLOT.matcher(template).replaceAll(VALUE);
    }

    private static String numbered(String text) {
        AtomicInteger next = new AtomicInteger();
        return Pattern.compile(VALUE, Pattern.LITERAL)
                .matcher(text)
                .replaceAll(value -> "{" + next.getAndIncrement() + "}");
    }

    private static Pattern asPattern(String text) {
        return Pattern.compile(Pattern.quote(text).replace(VALUE, "\\E.+\\Q"));
    }

    private static List<String> groups(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).toList();
    }

    private static List<String> words(String text) {
        return groups(Pattern.compile("([A-Za-z]+)"), text);
    }

    /** Whether the words are whole fragments, one after another. */
    private static boolean isMadeOf(List<String> words, Set<String> fragments) {
        return words.isEmpty()
                || IntStream.rangeClosed(1, words.size())
                        .anyMatch(end -> fragments.contains(String.join(" ", words.subList(0, end)))
                                && isMadeOf(words.subList(end, words.size()), fragments));
    }
}
