package dev.galena.cli.output;

import dev.galena.server.format.ValueFormatter;
import dev.galena.sql.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints rows in aligned columns, batch by batch. A later batch may widen a column. */
public final class TextTable {
    /** Longer values are printed whole, but the other rows are not padded to match them. */
    private static final int MAX_COLUMN_WIDTH = 100;

    private final StandardStreams streams;
    private final List<Column> columns;
    private final int[] widths;
    private boolean started;
    private long rowsPrinted;

    /** A heading, and the side on which values line up. */
    public record Column(String heading, boolean rightAligned) {}

    public TextTable(StandardStreams streams, List<Column> columns) {
        this.streams = streams;
        this.columns = columns;
        widths = new int[columns.size()];
    }

    /** Columns of text, then columns of figures. */
    public TextTable(StandardStreams streams, List<Column> first, List<Column> second) {
        this(streams, Stream.concat(first.stream(), second.stream()).toList());
    }

    public static List<Column> left(String... headings) {
        return Stream.of(headings).map(heading -> new Column(heading, false)).toList();
    }

    public static List<Column> right(String... headings) {
        return Stream.of(headings).map(heading -> new Column(heading, true)).toList();
    }

    public static TextTable of(StandardStreams streams, List<Field> fields) {
        return new TextTable(
                streams,
                fields.stream()
                        .map(field -> new Column(field.name(), field.type().isNumber()))
                        .toList());
    }

    public void print(List<? extends List<? extends @Nullable Object>> rows) {
        List<List<String>> cells = rows.stream().map(this::formatAndWiden).toList();
        if (!started) {
            started = true;
            List<String> headings =
                    formatAndWiden(columns.stream().map(Column::heading).toList());
            streams.println(streams.styled(TextStyle.BOLD, line(headings)));
            streams.println(streams.styled(
                    TextStyle.FAINT,
                    line(IntStream.of(widths).mapToObj("-"::repeat).toList())));
        }
        cells.forEach(row -> streams.println(line(row)));
        rowsPrinted += rows.size();
    }

    long rowsPrinted() {
        return rowsPrinted;
    }

    private List<String> formatAndWiden(List<? extends @Nullable Object> row) {
        List<String> cells = new ArrayList<>(widths.length);
        for (int column = 0; column < widths.length; column++) {
            String cell = TerminalText.escape(ValueFormatter.text(row.get(column)));
            widths[column] = Math.max(widths[column], Math.min(MAX_COLUMN_WIDTH, TerminalText.width(cell)));
            cells.add(cell);
        }
        return cells;
    }

    private String line(List<String> cells) {
        StringBuilder line = new StringBuilder();
        for (int column = 0; column < widths.length; column++) {
            String cell = cells.get(column);
            String padding = " ".repeat(Math.max(0, widths[column] - TerminalText.width(cell)));
            line.append(column == 0 ? "" : "  ");
            if (columns.get(column).rightAligned()) {
                line.append(padding).append(cell);
            } else {
                line.append(cell).append(padding);
            }
        }
        return line.toString().stripTrailing();
    }
}
