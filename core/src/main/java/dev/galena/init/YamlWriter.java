package dev.galena.init;

import dev.galena.model.yaml.YamlQuoting;

/** Writes YAML line by line, with comments. Names and values are quoted where YAML would not read them as text. */
final class YamlWriter {
    private static final int COMMENT_COLUMN = 44;

    private final StringBuilder text = new StringBuilder();

    /** Adds a line that is YAML already, and its comment unless that is empty. */
    void line(int depth, String yaml, String comment) {
        String line = "  ".repeat(depth) + yaml;
        text.append(line);
        if (!comment.isEmpty()) {
            text.append(" ".repeat(yaml.isEmpty() ? 0 : Math.max(2, COMMENT_COLUMN - line.length())))
                    .append(YamlQuoting.comment(comment));
        }
        text.append('\n');
    }

    void line(int depth, String yaml) {
        line(depth, yaml, "");
    }

    void comment(int depth, String comment) {
        line(depth, "", comment);
    }

    void entry(int depth, String key, String value, String comment) {
        line(depth, YamlQuoting.scalar(key) + ": " + YamlQuoting.scalar(value), comment);
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
