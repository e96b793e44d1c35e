package dev.galena.query.memory;

import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A statement's text with its plain strings and numbers cut out, by which a repeated query is known without parsing it.
 * What the cut-out pieces mean is learnt from DuckDB's parser; see {@link #slots}.
 *
 * @param text with {@code '?'}, {@code 0} and {@code 0.0} for strings, integers and decimals
 * @param starts where each of those stands in the text
 */
public record QueryFingerprint(String sql, String text, List<String> literals, List<Integer> starts) {
    private static final String STRING = "'?'";
    private static final Pattern PLAIN_NUMBER = Pattern.compile("\\d++(\\.\\d++)?");
    private static final int FIRST_MARK = 7_000_000;

    /** One literal of the parse tree that comes from the text. The parser folds a minus sign into a number. */
    record Slot(int index, boolean negated) {
        Expression.Literal fill(Expression.Literal old, QueryFingerprint queryFingerprint) {
            return new Expression.Literal(
                    old.kind(),
                    (negated ? "-" : "") + queryFingerprint.literals().get(index));
        }
    }

    public static QueryFingerprint of(String sql) {
        StringBuilder text = new StringBuilder(sql.length());
        List<String> literals = new ArrayList<>();
        List<Integer> starts = new ArrayList<>();
        int copied = 0;
        for (Token token : Token.of(sql)) {
            String mark = mark(token);
            if (!mark.isEmpty()) {
                starts.add(text.append(sql, copied, token.start()).length());
                literals.add(token.value());
                text.append(mark);
                copied = token.end();
            }
        }
        return new QueryFingerprint(sql, text.append(sql, copied, sql.length()).toString(), literals, starts);
    }

    /** Empty for what stays in the text. That includes the rarer forms of literal, whose values only the parser knows. */
    private static String mark(Token token) {
        if (token.kind() != Token.Kind.NUMBER) {
            return token.kind() == Token.Kind.STRING ? STRING : "";
        }
        Matcher number = PLAIN_NUMBER.matcher(token.text());
        return !number.matches() ? "" : number.group(1) == null ? "0" : "0.0";
    }

    /**
     * Finds the cut-out pieces in the statement's parse tree, by parsing it again with a number in the place of each.
     * The keys are the tree's very objects.
     */
    IdentityHashMap<Expression.Literal, Slot> slots(Dialect dialect) {
        Map<String, Slot> byMark = new HashMap<>();
        StringBuilder marked = new StringBuilder(text);
        for (int i = literals.size() - 1; i >= 0; i--) {
            boolean string = text.charAt(starts.get(i)) == '\'';
            int start = starts.get(i) + (string ? 1 : 0);
            marked.replace(start, start + 1, Integer.toString(FIRST_MARK + i));
            String mark = (FIRST_MARK + i) + (!string && literals.get(i).contains(".") ? ".0" : "");
            byMark.put(mark, new Slot(i, false));
            byMark.put("-" + mark, new Slot(i, true));
        }
        List<Expression.Literal> real = dialect.parse(sql).collect(Expression.Literal.class);
        List<Expression.Literal> marks = dialect.parse(marked.toString()).collect(Expression.Literal.class);
        IdentityHashMap<Expression.Literal, Slot> slots = new IdentityHashMap<>();
        for (int i = 0; i < real.size() && real.size() == marks.size(); i++) {
            Slot slot = byMark.get(marks.get(i).text());
            if (slot != null && !slot.fill(marks.get(i), this).equals(real.get(i))) {
                return new IdentityHashMap<>();
            }
            if (slot != null) {
                slots.put(real.get(i), slot);
            }
        }
        return slots;
    }
}
