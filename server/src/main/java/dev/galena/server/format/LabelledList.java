package dev.galena.server.format;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/** Formats a comma-separated list beside an indented label, and wraps it between items. */
public final class LabelledList {
    private static final String INDENT = " ".repeat(14);
    private static final int WIDTH = 100;

    private LabelledList() {}

    /** Returns no lines if there are no items. {@code width} gives a text's width in terminal columns. */
    public static List<String> lines(String label, List<String> items, ToIntFunction<String> width) {
        List<String> lines = new ArrayList<>();
        StringBuilder line = new StringBuilder("  " + label).append(" ".repeat(INDENT.length() - 2 - label.length()));
        for (int index = 0; index < items.size(); index++) {
            String item = items.get(index).replace("\n", "\n" + INDENT);
            if (index > 0 && width.applyAsInt(line + item) > WIDTH) {
                lines.add(line.toString().stripTrailing());
                line = new StringBuilder(INDENT);
            }
            line.append(item).append(index + 1 < items.size() ? ", " : "");
        }
        if (!items.isEmpty()) {
            lines.add(line.toString());
        }
        return lines;
    }
}
