package dev.galena.query.memory;

import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Query;
import dev.galena.sql.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A statement's text with placeholders for its plain strings and numbers, which identifies a repeated query without
 * parsing it. {@link #slots} finds where those literals are in DuckDB's parse tree.
 *
 * @param text with {@code '?'}, {@code 0} and {@code 0.0} for strings, integers and decimals
 * @param starts the offset of each placeholder in the text
 */
public record QueryFingerprint(String sql, String text, List<String> literals, List<Integer> starts) {
    private static final String STRING = "'?'";
    private static final Pattern PLAIN_NUMBER = Pattern.compile("\\d++(\\.\\d++)?");
    private static final int FIRST_MARKER = 7_000_000;

    /** One literal of the parse tree that comes from the text. The parser folds a minus sign into a number. */
    record Slot(int index, boolean negated) {
        Expression.Literal fill(Expression.Literal old, QueryFingerprint fingerprint) {
            return new Expression.Literal(
                    old.kind(), (negated ? "-" : "") + fingerprint.literals().get(index));
        }
    }

    public static QueryFingerprint of(String sql) {
        StringBuilder text = new StringBuilder(sql.length());
        List<String> literals = new ArrayList<>();
        List<Integer> starts = new ArrayList<>();
        int copied = 0;
        for (Token token : Token.of(sql)) {
            String mark = placeholder(token);
            if (!mark.isEmpty()) {
                starts.add(text.append(sql, copied, token.start()).length());
                literals.add(token.value());
                text.append(mark);
                copied = token.end();
            }
        }
        return new QueryFingerprint(sql, text.append(sql, copied, sql.length()).toString(), literals, starts);
    }

    /**
     * The placeholder for a token; empty if the token stays in the text. Rarer forms of literal stay, because only the
     * parser knows their values.
     */
    private static String placeholder(Token token) {
        if (token.kind() != Token.Kind.NUMBER) {
            return token.kind() == Token.Kind.STRING ? STRING : "";
        }
        Matcher number = PLAIN_NUMBER.matcher(token.text());
        return !number.matches() ? "" : number.group(1) == null ? "0" : "0.0";
    }

    /**
     * Finds the replaced literals in the statement's parse tree, by parsing it again with a unique number in place of
     * each. The keys are the tree's nodes, compared by identity.
     */
    IdentityHashMap<Expression.Literal, Slot> slots(Function<String, Query> parser) {
        Map<String, Slot> byMarker = new HashMap<>();
        StringBuilder marked = new StringBuilder(text);
        for (int i = literals.size() - 1; i >= 0; i--) {
            boolean string = text.charAt(starts.get(i)) == '\'';
            int start = starts.get(i) + (string ? 1 : 0);
            marked.replace(start, start + 1, Integer.toString(FIRST_MARKER + i));
            String mark = (FIRST_MARKER + i) + (!string && literals.get(i).contains(".") ? ".0" : "");
            byMarker.put(mark, new Slot(i, false));
            byMarker.put("-" + mark, new Slot(i, true));
        }
        List<Expression.Literal> real = parser.apply(sql).collect(Expression.Literal.class);
        List<Expression.Literal> markers;
        try {
            markers = parser.apply(marked.toString()).collect(Expression.Literal.class);
        } catch (GalenaException outOfRange) {
            // The parser itself checks some numbers, such as the precision of FLOAT.
            return new IdentityHashMap<>();
        }
        IdentityHashMap<Expression.Literal, Slot> slots = new IdentityHashMap<>();
        for (int i = 0; i < real.size() && real.size() == markers.size(); i++) {
            Slot slot = byMarker.get(markers.get(i).text());
            if (slot != null && !slot.fill(markers.get(i), this).equals(real.get(i))) {
                return new IdentityHashMap<>();
            }
            if (slot != null) {
                slots.put(real.get(i), slot);
            }
        }
        return slots;
    }
}
