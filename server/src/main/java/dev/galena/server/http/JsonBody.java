package dev.galena.server.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import io.javalin.http.Context;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JSON object that a request carries. An empty body is an empty object, and a null field is an absent one. */
public final class JsonBody {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private final JsonNode fields;

    private JsonBody(JsonNode fields) {
        this.fields = fields;
    }

    public static JsonBody of(Context context, int maxBytes) {
        try {
            byte[] bytes = context.req().getContentLengthLong() > maxBytes
                    ? null
                    : context.bodyInputStream().readNBytes(maxBytes + 1);
            if (bytes == null || bytes.length > maxBytes) {
                throw new GalenaException(
                        ErrorCode.TOO_LARGE, "The request is larger than " + maxBytes + " bytes, which is the limit.");
            }
            JsonNode body = JSON.readTree(bytes);
            return new JsonBody(body.isMissingNode() ? body : object(body, "The body"));
        } catch (JsonProcessingException fault) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT, "The body is not valid JSON: " + fault.getOriginalMessage(), fault);
        } catch (IOException fault) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT, "The body cannot be read: " + fault.getMessage(), fault);
        }
    }

    private static JsonNode object(JsonNode node, String what) {
        if (!node.isObject()) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, what + " must be a JSON object.");
        }
        return node;
    }

    /** Refuses other fields, so that a misspelt {@code dry_run} does not start a real job. */
    public JsonBody allowOnly(Collection<String> names) {
        for (Map.Entry<String, JsonNode> field : fields.properties()) {
            if (!names.contains(field.getKey())) {
                throw new GalenaException(
                        ErrorCode.INVALID_ARGUMENT,
                        "Unknown field \"" + field.getKey() + "\"."
                                + NameSuggestions.didYouMean(field.getKey(), names));
            }
        }
        return this;
    }

    public boolean has(String name) {
        return fields.hasNonNull(name);
    }

    public Optional<String> text(String name) {
        return field(name, JsonNode::isTextual, "a string").map(JsonNode::asText);
    }

    public String requireText(String name) {
        return text(name)
                .orElseThrow(() -> new GalenaException(ErrorCode.INVALID_ARGUMENT, "The body needs \"" + name + "\"."));
    }

    /** False if absent. It may be in quotes, as some scripts send it. */
    public boolean flag(String name) {
        return field(name, node -> node.asText().matches("true|false"), "true or false")
                .map(JsonNode::asBoolean)
                .orElse(false);
    }

    public Optional<Long> integer(String name) {
        return field(
                        name,
                        node -> node.asText().matches("-?\\d{1,19}") && new BigInteger(node.asText()).bitLength() < 64,
                        "a whole number")
                .map(node -> Long.valueOf(node.asText()));
    }

    public List<String> texts(String name) {
        return items(name, JsonNode::isTextual, "strings").map(JsonNode::asText).toList();
    }

    public List<JsonBody> objects(String name) {
        return items(name, JsonNode::isObject, "objects").map(JsonBody::new).toList();
    }

    /** A string, number or boolean, as its text. */
    public Optional<String> scalar(String name) {
        return field(name, JsonNode::isValueNode, "a single value").map(JsonNode::asText);
    }

    public List<@Nullable Object> values(String name) {
        List<@Nullable Object> values = new ArrayList<>();
        items(name, JsonNode::isValueNode, "strings, numbers, booleans or nulls")
                .forEach(node -> values.add(
                        node.isNumber()
                                ? node.numberValue()
                                : node.isBoolean() ? (Object) node.asBoolean() : node.textValue()));
        return values;
    }

    private Stream<JsonNode> items(String name, Predicate<JsonNode> test, String kind) {
        return field(name, node -> node.isArray() && node.valueStream().allMatch(test), "a list of " + kind).stream()
                .flatMap(JsonNode::valueStream);
    }

    private Optional<JsonNode> field(String name, Predicate<JsonNode> test, String kind) {
        Optional<JsonNode> value = Optional.ofNullable(fields.get(name)).filter(node -> !node.isNull());
        if (value.isPresent() && !test.test(value.get())) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "\"" + name + "\" must be " + kind + ".");
        }
        return value;
    }
}
