package dev.galena.server.console;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.galena.server.testing.ServerFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The console's files of messages. Each maps English templates to their wording. */
final class MessageCatalogue {
    static final Path CONSOLE = Path.of("src/main/resources/dev/galena/server/console");

    /** A slot's number, and its kind if it has one. */
    static final Pattern SLOT = Pattern.compile("\\{(\\d)(?::(text|names|range|number|option))?}");

    /** The key of a control's text. */
    static final Pattern CONTROL = Pattern.compile("\\{([a-z]+\\.\\w+)}");

    private MessageCatalogue() {}

    static List<String> subjects() {
        try (Stream<Path> files = Files.list(CONSOLE.resolve("messages"))) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.startsWith("zh-"))
                    .map(name -> name.replaceAll("^zh-|\\.json$", ""))
                    .sorted()
                    .toList();
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    static Map<String, String> chinese(List<String> subjects) {
        Map<String, String> all = new LinkedHashMap<>();
        subjects.forEach(subject -> all.putAll(read("messages/zh-" + subject + ".json")));
        return all;
    }

    static Map<String, String> read(String file) {
        try {
            return ServerFixture.JSON
                    .readerFor(new TypeReference<Map<String, String>>() {})
                    .with(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
                    .readValue(CONSOLE.resolve(file).toFile());
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }
}
