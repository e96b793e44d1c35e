package dev.galena.catalog;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;

/** Converts the catalog's records to and from JSON. The names of their components are part of the storage format. */
public final class CatalogJson {
    private static final ObjectMapper MAPPER = new ObjectMapper()
            .registerModule(new Jdk8Module())
            .setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE);

    private CatalogJson() {}

    /** Works out how to convert the records that every query uses. Otherwise their first conversion does, slowly. */
    public static void prepare() {
        MAPPER.readerFor(Segment.class);
        MAPPER.readerFor(CubeSettings.class);
        MAPPER.writerFor(QueryLog.Entry.class);
    }

    public static String write(Object value) {
        try {
            return MAPPER.writeValueAsString(value);
        } catch (JsonProcessingException fault) {
            throw new IllegalStateException(fault);
        }
    }

    public static <T> T read(String text, Class<T> type) {
        try {
            return MAPPER.readValue(text, type);
        } catch (JsonProcessingException fault) {
            throw new GalenaException(
                    ErrorCode.STORAGE,
                    "The catalog holds a damaged " + type.getSimpleName()
                            + ". Stop Galena, move catalog.db away and run `galena recover`, or restore the warehouse from a backup.",
                    fault);
        }
    }
}
