package dev.galena.server.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.galena.server.format.JsonObject;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One search of the audit log. It reads each category's files backwards until it has enough entries. */
final class AuditReader {
    private static final ObjectReader JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build()
            .readerFor(new TypeReference<Map<String, @Nullable Object>>() {});

    private final Path folder;
    private final AuditFilter filter;

    /** Most lines are ruled out by their text, which is far cheaper than parsing them. */
    private final Optional<String> firstExcluded;

    private final Optional<String> userField;

    AuditReader(Path folder, AuditFilter filter) {
        this.folder = folder;
        this.filter = filter;
        firstExcluded = filter.before().map(time -> "{\"time\":\"" + AuditLine.TIME.format(time));
        userField = filter.user()
                .map(name -> new JsonObject().put("user", name).toString())
                .map(object -> object.substring(1, object.length() - 1));
    }

    List<JsonObject> read() {
        List<JsonObject> entries = new ArrayList<>();
        try {
            for (AuditCategory category : AuditCategory.values()) {
                if (filter.event().map(category::holds).orElse(true)) {
                    entries.addAll(read(category));
                }
            }
        } catch (IOException fault) {
            throw LocalFiles.failure("read", folder, fault);
        }
        return entries.stream()
                .sorted(Comparator.comparing(AuditReader::time).reversed())
                .limit(filter.limit())
                .toList();
    }

    private static String time(JsonObject entry) {
        return String.valueOf(entry.fields().get("time"));
    }

    private List<JsonObject> read(AuditCategory category) throws IOException {
        List<JsonObject> entries = new ArrayList<>();
        for (Path file : new RotatingFiles(folder, category.fileName()).newestFirst()) {
            List<String> lines = lines(file);
            for (int i = lines.size() - 1; i >= 0; i--) {
                match(lines.get(i)).ifPresent(entries::add);
                if (entries.size() == filter.limit()) {
                    return entries;
                }
            }
        }
        return entries;
    }

    private static List<String> lines(Path file) throws IOException {
        try {
            return new String(Files.readAllBytes(file), UTF_8).lines().toList();
        } catch (NoSuchFileException rotatedAway) {
            return List.of();
        }
    }

    private Optional<JsonObject> match(String line) {
        if (!line.startsWith("{")
                || (firstExcluded.isPresent() && line.compareTo(firstExcluded.get()) >= 0)
                || (userField.isPresent() && !hasUser(line, userField.get()))) {
            return Optional.empty();
        }
        try {
            JsonObject entry = new JsonObject();
            JSON.<Map<String, @Nullable Object>>readValue(line).forEach(entry::put);
            return Optional.of(entry)
                    .filter(found -> filter.event()
                            .map(event -> event.equals(found.fields().get("event")))
                            .orElse(true));
        } catch (JsonProcessingException cutShort) {
            return Optional.empty();
        }
    }

    /** The user comes before any text that users choose. */
    private static boolean hasUser(String line, String field) {
        return line.regionMatches(true, line.indexOf("\"user\":"), field, 0, field.length());
    }
}
