package dev.galena.source.jdbc;

import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * How the rows of a copy are divided into files. Each row has a <em>key</em>: a short text such as {@code 2024-01-03},
 * which is empty if its time is NULL. Partitions should match a cube's periods, so that a change is fetched with few
 * other rows. Answers do not depend on that, because a cube finds its periods from the rows themselves.
 */
sealed interface Partitioning {
    /** The key of every row of a table that is not divided. */
    String ALL = "all";

    /** Keys are written into SQL and locations, so they have only these characters. */
    Pattern KEY = Pattern.compile("[0-9a-z -]*");

    /** Differs between any two that could give a row different keys. */
    String definition();

    /** A key as it appears in a location. */
    static String label(String key) {
        return key.isEmpty() ? "undated" : key.replace(' ', 'T');
    }

    /** One file. */
    record Single() implements Partitioning {
        @Override
        public String definition() {
            return ALL;
        }
    }

    /** How a value becomes a key. */
    enum Kind {
        /** The first characters of a date or timestamp in ISO form. */
        TIME,
        /** The same for an instant's time in the zone. */
        INSTANT,
        /** An integer's quotient, without the remainder. */
        QUOTIENT,
        /** The digits and hyphens among a text's first characters. */
        PREFIX
    }

    /** By one column. The size is a number of characters, or the divisor. */
    record ByColumn(DatabaseColumn column, Kind kind, long size, ZoneId zone) implements Partitioning {
        private static final Pattern OTHER_CHARACTERS = Pattern.compile("[^0-9-]");

        @Override
        public String definition() {
            return kind + " " + size + " " + zone.getId() + " " + column.sourceType() + " " + column.name();
        }

        /** The partitioning with a definition, if the table still has its column with the same type. */
        static Optional<ByColumn> parse(String definition, List<DatabaseColumn> columns) {
            String[] parts = definition.split(" ", 4);
            return columns.stream()
                    .filter(column -> parts.length == 4 && parts[3].equals(column.sourceType() + " " + column.name()))
                    .findFirst()
                    .map(column -> new ByColumn(
                            column, Kind.valueOf(parts[0]), Long.parseLong(parts[1]), ZoneId.of(parts[2])));
        }

        /** The key of a fetched value, where the database does not compute it. */
        String keyOf(String value) {
            try {
                return switch (kind) {
                    case TIME -> prefix(value);
                    case INSTANT ->
                        prefix(OffsetDateTime.parse(value.replace(' ', 'T') + ":00")
                                .atZoneSameInstant(zone)
                                .toLocalDateTime()
                                .toString()
                                .replace('T', ' '));
                    case QUOTIENT -> String.valueOf(Long.parseLong(value) / size);
                    case PREFIX -> OTHER_CHARACTERS.matcher(prefix(value)).replaceAll("");
                };
            } catch (DateTimeParseException | NumberFormatException outOfRange) {
                return "";
            }
        }

        private String prefix(String text) {
            return text.substring(0, (int) Math.min(text.length(), size));
        }
    }
}
