package dev.galena.server.format;

import dev.galena.model.TimeRange;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A JSON object with ordered fields. Each is named explicitly, so that renaming an accessor changes no output. */
public final class JsonObject {
    private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

    public static JsonObject of(TimeRange range) {
        return new JsonObject().put(range);
    }

    public static JsonObject of(Field column) {
        return new JsonObject()
                .put("name", column.name())
                .put("type", column.type().name());
    }

    public static JsonObject of(GalenaException fault) {
        JsonObject json = of(fault.code(), fault.getMessage());
        fault.position().ifPresent(at -> json.put("line", at.line()).put("column", at.column()));
        return json;
    }

    public static JsonObject of(ErrorCode code, String message) {
        return new JsonObject().put("code", code.name()).put("message", message);
    }

    public static JsonObject error(GalenaException fault) {
        return new JsonObject().put("error", of(fault));
    }

    public JsonObject putAll(JsonObject other) {
        fields.putAll(other.fields);
        return this;
    }

    public JsonObject put(String name, @Nullable Object value) {
        fields.put(name, unwrap(value));
        return this;
    }

    public <T> JsonObject put(String name, List<T> items, Function<T, JsonObject> toJson) {
        return put(name, items.stream().map(toJson).toList());
    }

    /** Adds {@code from} and {@code to}, which are null for the undated period. */
    public JsonObject put(TimeRange range) {
        return put("from", range.from()).put("to", range.to());
    }

    public Map<String, @Nullable Object> fields() {
        return fields;
    }

    private static @Nullable Object unwrap(@Nullable Object value) {
        if (value instanceof Optional<?> optional) {
            return unwrap(optional.orElse(null));
        }
        if (value instanceof List<?> items) {
            return items.stream().map(JsonObject::unwrap).toList();
        }
        return value instanceof JsonObject object ? object.fields : value;
    }

    @Override
    public String toString() {
        return ValueFormatter.text(fields);
    }
}
