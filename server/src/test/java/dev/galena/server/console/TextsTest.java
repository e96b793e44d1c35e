package dev.galena.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.server.testing.ServerFixture;
import dev.galena.sql.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TextsTest {
    private static final Path FOLDER = Path.of("src/main/resources/dev/galena/server/console");

    private static Map<String, String> texts(String language) throws IOException {
        return ServerFixture.JSON.readValue(
                FOLDER.resolve("texts/" + language + ".json").toFile(), new TypeReference<>() {});
    }

    private static Set<String> matches(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toSet());
    }

    @Test
    void bothLanguagesHaveTheSameKeysAndPlaceholders() throws IOException {
        Map<String, String> english = texts("en");
        Map<String, String> chinese = texts("zh");
        assertThat(chinese.keySet()).containsExactlyElementsOf(english.keySet());
        english.forEach((key, text) -> {
            for (String form : text.split("\\|", -1)) {
                assertThat(matches("\\{(\\w+)}", chinese.get(key))).as(key).isEqualTo(matches("\\{(\\w+)}", form));
            }
        });
    }

    @Test
    void theScriptsUseAllTextsAndNoOthers() throws IOException {
        StringBuilder scripts = new StringBuilder();
        try (Stream<Path> files = Files.walk(FOLDER)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".js")).toList()) {
                scripts.append(Files.readString(file));
            }
        }
        Set<String> named = matches("\\bt\\(\\s*\"([\\w.]+)\"", scripts.toString());
        Set<String> groups = new HashSet<>(Set.of("will"));
        groups.addAll(matches("\\b(?:t\\(`|word\\(\")(\\w+)", scripts.toString()));
        assertThat(texts("en").keySet())
                .containsAll(named)
                .allMatch(key -> named.contains(key) || groups.contains(key.substring(0, key.indexOf('.'))));
    }

    @Test
    void everyErrorAndActionOfTheServerHasAText() throws IOException {
        assertThat(texts("en").keySet())
                .containsAll(Stream.of(ErrorCode.values())
                        .map(code -> "fault." + code)
                        .toList())
                .containsAll(Stream.of(UpdateReport.Action.values())
                        .flatMap(action -> Stream.of("will." + action.word(), "did." + action.word()))
                        .toList());
    }
}
