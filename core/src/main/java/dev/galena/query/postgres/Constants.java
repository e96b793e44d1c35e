package dev.galena.query.postgres;

import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads the constants on which a translation depends.
 *
 * <p>A cached plan is reused with other literals of the same {@linkplain #form form}, and finds them by their identity
 * in the tree. So a literal whose value was read is replaced by a copy at the end, and the plan then treats it as fixed.
 */
public final class Constants {
    private static final int MAX_FORM_LENGTH = 40;
    private static final Pattern SMALL_INTEGER = Pattern.compile("-?\\d{1,9}");

    private final Set<Expression.Literal> read = Collections.newSetFromMap(new IdentityHashMap<>());

    /** A number, date or time with all its digits made zeros. It is empty for any other text. */
    public static String form(String literal) {
        if (literal.isEmpty()
                || literal.length() > MAX_FORM_LENGTH
                || literal.charAt(0) < '0'
                || literal.charAt(0) > '9') {
            return "";
        }
        char[] form = literal.toCharArray();
        boolean digitsOnly = true;
        for (int i = 0; i < form.length; i++) {
            form[i] = form[i] >= '0' && form[i] <= '9' ? '0' : form[i];
            digitsOnly &= form[i] == '0';
        }
        // Eight digits may be a date, and ten may be too large for an integer.
        return digitsOnly && form.length < 8 ? "0" : new String(form);
    }

    /** Whether a literal matches a pattern that tells no digit from another. */
    boolean matches(Expression.Literal literal, Pattern pattern) {
        return pattern.matcher(form(literal.text()).isEmpty() ? valueOf(literal) : literal.text())
                .matches();
    }

    String valueOf(Expression.Literal literal) {
        read.add(literal);
        return literal.text();
    }

    /** The text of a constant string. */
    Optional<String> text(Typed value) {
        return value.is(PostgresType.UNKNOWN) || value.is(PostgresType.TEXT)
                ? literal(value.expression()).map(this::valueOf)
                : Optional.empty();
    }

    String requireText(Typed value, String what) {
        return text(value).orElseThrow(() -> Refusal.of(what + " that is not a constant", "Write it as a literal."));
    }

    Optional<Integer> integer(Typed value) {
        return number(value)
                .filter(number -> SMALL_INTEGER.matcher(number.toString()).matches())
                .map(BigDecimal::intValueExact);
    }

    /** The value of a constant number. A cast that may have rounded it hides it. */
    Optional<BigDecimal> number(Typed value) {
        boolean rounds = value.expression() instanceof Expression.Cast cast
                && !PostgresType.named(cast.type()).isFloat();
        return literal(value.expression())
                .map(this::valueOf)
                .filter(text -> text.matches(rounds ? SMALL_INTEGER.pattern() : "-?\\d{1,18}(\\.\\d{1,18})?"))
                .map(BigDecimal::new);
    }

    /** A literal that is not NULL, also in a cast, as a parameter is. */
    static Optional<Expression.Literal> literal(Expression expression) {
        Expression inner = expression instanceof Expression.Cast cast ? cast.operand() : expression;
        return inner instanceof Expression.Literal literal && !literal.equals(Expression.Literal.NULL)
                ? Optional.of(literal)
                : Optional.empty();
    }

    /** Copies the literals that were read, and those that the translation repeats. */
    Query fix(Query query) {
        Set<Expression.Literal> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Expression.Literal literal : query.collect(Expression.Literal.class)) {
            if (!seen.add(literal)) {
                read.add(literal);
            }
        }
        return Node.Mapper.bottomUp(node -> node instanceof Expression.Literal literal && read.contains(literal)
                        ? new Expression.Literal(literal.kind(), literal.text())
                        : node)
                .query(query);
    }
}
