package dev.galena.query.postgres;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One of PostgreSQL's regular expressions in the syntax of RE2, which DuckDB uses.
 *
 * @param ambiguous whether the two may match different parts of a text: PostgreSQL takes the longest match, and RE2 the
 *     first alternative
 */
record Regex(String pattern, int groups, boolean matchesEmpty, boolean ambiguous) {
    private static final int MAX_LENGTH = 10_000;
    private static final int MAX_DEPTH = 50;
    private static final String SPACE =
            "\\t-\\r \\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200A}\\x{2028}\\x{2029}\\x{205F}\\x{3000}";
    private static final Map<String, String> CLASSES = Map.of(
            "d",
            "0-9",
            "digit",
            "0-9",
            "xdigit",
            "0-9A-Fa-f",
            "s",
            SPACE,
            "space",
            SPACE,
            "w",
            "\\pL0-9_",
            "alnum",
            "\\pL0-9",
            "alpha",
            "\\pL",
            "upper",
            "\\p{Lu}",
            "lower",
            "\\p{Ll}");
    private static final Pattern QUANTIFIER = Pattern.compile("([*?+]|\\{(\\d{1,3})(?:,\\d{0,3})?})(\\??)");
    private static final Pattern BRACKET_ITEM = Pattern.compile("(?s)\\[:(\\w+):]|\\\\(.)|\\[[.=]|.");

    static Regex of(String pattern, boolean ignoresCase) {
        if (pattern.length() > MAX_LENGTH) {
            throw new GalenaException(ErrorCode.LIMIT_EXCEEDED, "A pattern may have " + MAX_LENGTH + " characters.");
        }
        boolean option = pattern.startsWith("(?i)");
        Reader reader = new Reader(pattern, option ? 4 : 0, option || ignoresCase);
        boolean matchesEmpty = reader.alternatives(0);
        if (reader.position < pattern.length()) {
            throw reader.refuse();
        }
        return new Regex(
                (option || ignoresCase ? "(?si)" : "(?s)") + reader.output,
                reader.groups,
                matchesEmpty,
                reader.ambiguous || (reader.lazy && reader.greedy));
    }

    /** The pattern of SIMILAR TO, which must match a whole text. */
    static Regex similarTo(String pattern, String escape) {
        StringBuilder regex = new StringBuilder();
        boolean inBrackets = false;
        for (int i = 0; i < pattern.length(); i++) {
            char next = pattern.charAt(i);
            if (escape.equals(String.valueOf(next))) {
                if (++i == pattern.length() || pattern.charAt(i) == '"') {
                    throw Refusal.of("this escape in SIMILAR TO", "");
                }
                regex.append('\\').append(pattern.charAt(i));
            } else if (next == '\\') {
                regex.append("\\\\");
            } else if (inBrackets || next == '[') {
                inBrackets = next != ']';
                regex.append(next);
            } else {
                regex.append(
                        next == '%'
                                ? ".*"
                                : next == '_'
                                        ? "."
                                        : ".^$".indexOf(next) >= 0 ? "\\" + next : next == '(' ? "(?:" : next);
            }
        }
        return of("(?:" + regex + ")", false);
    }

    /** Reads a pattern from left to right, and refuses what RE2 lacks or reads differently. */
    private static final class Reader {
        final String text;
        final boolean ignoresCase;
        final StringBuilder output = new StringBuilder();
        int position;
        int groups;
        boolean ambiguous;
        boolean lazy;
        boolean greedy;

        Reader(String text, int position, boolean ignoresCase) {
            this.text = text;
            this.position = position;
            this.ignoresCase = ignoresCase;
        }

        /** Returns whether they can match nothing. They are not ambiguous if their first letters tell them apart. */
        boolean alternatives(int depth) {
            List<String> prefixes = new ArrayList<>();
            boolean matchesEmpty = false;
            do {
                prefixes.add(literalPrefix());
                boolean allOptional = true;
                while (position < text.length() && "|)".indexOf(text.charAt(position)) < 0) {
                    allOptional &= quantified(depth);
                }
                matchesEmpty |= allOptional;
            } while (copy("|"));
            Collections.sort(prefixes);
            ambiguous |= IntStream.range(1, prefixes.size())
                    .anyMatch(i -> prefixes.get(i).startsWith(prefixes.get(i - 1)));
            return matchesEmpty;
        }

        private String literalPrefix() {
            int start = text.startsWith("^", position) ? position + 1 : position;
            int end = start;
            while (end < text.length() && "\\^$.|?*+()[{".indexOf(text.charAt(end)) < 0) {
                end++;
            }
            boolean optional = end > start && end < text.length() && "?*{".indexOf(text.charAt(end)) >= 0;
            String prefix = text.substring(start, optional ? end - 1 : end);
            return ignoresCase ? prefix.toLowerCase(Locale.ROOT) : prefix;
        }

        private boolean quantified(int depth) {
            boolean group = text.startsWith("(", position);
            boolean afterGreedy = greedy;
            boolean matchesEmpty = atom(depth);
            Matcher quantifier = QUANTIFIER.matcher(text).region(position, text.length());
            if (!quantifier.lookingAt()) {
                return matchesEmpty;
            }
            copy(quantifier.group());
            lazy |= !quantifier.group(3).isEmpty();
            greedy |= quantifier.group(3).isEmpty() && !quantifier.group(1).matches("\\{\\d+}");
            // What comes before may take the start of an optional group, as in a*(ab)?.
            ambiguous |= group && (afterGreedy || matchesEmpty);
            return matchesEmpty || quantifier.group(1).matches("[*?]|\\{0+\\D.*");
        }

        private boolean atom(int depth) {
            if (copy("^") || copy("$")) {
                return true;
            }
            if (copy("(")) {
                groups += copy("?:") ? 0 : 1;
                if (depth > MAX_DEPTH) {
                    throw refuse();
                }
                boolean matchesEmpty = alternatives(depth + 1);
                if (!copy(")")) {
                    throw refuse();
                }
                return matchesEmpty;
            }
            if (copy("[")) {
                brackets();
                return false;
            }
            int next = text.codePointAt(position);
            if ((next == '\\' && position + 1 == text.length())
                    || QUANTIFIER.matcher(text).region(position, text.length()).lookingAt()) {
                throw refuse();
            }
            position += Character.charCount(next);
            if (next != '\\') {
                output.appendCodePoint(next);
                return false;
            }
            String escaped = text.substring(position++, position);
            String set = CLASSES.get(escaped.toLowerCase(Locale.ROOT));
            boolean anchor = escaped.matches("[AZ]");
            output.append(
                    anchor
                            ? (escaped.equals("A") ? "^" : "$")
                            : set == null ? character(escaped) : (escaped.matches("[A-Z]") ? "[^" : "[") + set + "]");
            return anchor;
        }

        private void brackets() {
            copy("^");
            copy("]");
            while (!copy("]")) {
                Matcher item = BRACKET_ITEM.matcher(text).region(position, text.length());
                if (!item.lookingAt() || item.group().matches("\\[[.=]")) {
                    throw refuse();
                }
                String name = item.group(1) != null ? item.group(1) : item.group(2);
                if (name == null) {
                    output.append(item.group());
                } else if (item.group(1) != null && (name.length() == 1 || !CLASSES.containsKey(name))) {
                    throw refuse();
                } else {
                    String set = CLASSES.get(ignoresCase && name.matches("upper|lower") ? "alpha" : name);
                    output.append(set == null ? character(name) : set);
                }
                position = item.end();
            }
        }

        /** An escape that stands for one character. */
        private String character(String escaped) {
            if (!escaped.matches("[nrtfv\\p{Punct} ]")) {
                throw refuse();
            }
            return "\\" + escaped;
        }

        private boolean copy(String expected) {
            boolean found = text.startsWith(expected, position);
            if (found) {
                output.append(expected);
                position += expected.length();
            }
            return found;
        }

        GalenaException refuse() {
            return Refusal.of(
                    "the pattern \"" + text + "\", near its character " + (position + 1),
                    "Back references, lookaround, word boundaries and options other than (?i) are not supported.");
        }
    }
}
