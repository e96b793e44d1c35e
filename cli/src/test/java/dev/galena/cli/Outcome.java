package dev.galena.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.galena.cli.output.StandardStreams;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** What a command left behind. */
record Outcome(int status, String output, String errors) {
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    static Outcome of(String input, String... arguments) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = Main.run(
                new StandardStreams(
                        new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)), output, errors, false),
                arguments);
        return new Outcome(status, output.toString(StandardCharsets.UTF_8), errors.toString(StandardCharsets.UTF_8));
    }

    static Outcome of(Process process) throws Exception {
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        String errors = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Outcome(process.waitFor(), output, errors);
    }

    Outcome expect(int wanted) {
        assertThat(status).as(output + errors).isEqualTo(wanted);
        assertThat(errors).doesNotContain("at dev.galena");
        if (wanted == 0) {
            assertThat(errors).isEmpty();
        }
        return this;
    }

    JsonNode json() {
        assertThat(lines()).hasSize(1);
        return lines().get(0);
    }

    List<JsonNode> lines() {
        return output.lines().map(Outcome::parse).toList();
    }

    /** JSON in which single quotes may stand for double ones. */
    static JsonNode expected(String json) {
        return parse(json.replace('\'', '"'));
    }

    private static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException fault) {
            throw new AssertionError(json, fault);
        }
    }
}
