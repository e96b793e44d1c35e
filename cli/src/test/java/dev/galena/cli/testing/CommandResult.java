package dev.galena.cli.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.galena.cli.command.GalenaCommand;
import dev.galena.cli.output.StandardStreams;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The exit status and the output of a command. */
public record CommandResult(int status, String output, String errors) {
    private static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    public static CommandResult of(String input, String... arguments) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = GalenaCommand.run(
                new StandardStreams(
                        new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)), output, errors, false),
                arguments);
        return new CommandResult(
                status, output.toString(StandardCharsets.UTF_8), errors.toString(StandardCharsets.UTF_8));
    }

    public static CommandResult of(Process process) throws Exception {
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        String errors = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
        return new CommandResult(process.waitFor(), output, errors);
    }

    public CommandResult assertStatus(int wanted) {
        assertThat(status).as(output + errors).isEqualTo(wanted);
        assertThat(errors).doesNotContain("at dev.galena");
        if (wanted == 0) {
            assertThat(errors).isEmpty();
        }
        return this;
    }

    public JsonNode json() {
        assertThat(jsonLines()).hasSize(1);
        return jsonLines().get(0);
    }

    public List<JsonNode> jsonLines() {
        return output.lines().map(CommandResult::parse).toList();
    }

    /** Parses JSON in which single quotes may stand for double ones. */
    public static JsonNode parseJson(String json) {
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
