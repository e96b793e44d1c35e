package dev.galena.query.postgres;

import dev.galena.sql.Sql;
import dev.galena.sql.Token;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Rewrites the text where DuckDB's parser would misread it, or would lose a difference that PostgreSQL makes, such as
 * that between {@code float} and {@code real}. It also folds bare names to lower case.
 */
final class TokenRewriter {
    /** Marks the array of {@code x = ANY (array)}, which the parser turns into a subquery. */
    static final String ANY_ARRAY = "any array";
    /** Mark the arrays of {@code LIKE ANY} and {@code LIKE ALL}, which the parser lacks. */
    static final String ANY_PATTERN = "any pattern";

    static final String ALL_PATTERNS = "all patterns";
    /** Stands for {@code ->}, to which DuckDB gives a lambda's precedence. */
    static final String JSON_FIELD = "|>";
    /** Stand for {@code #>} and {@code #>>}, which the parser lacks. */
    static final String JSON_PATH = "&>";

    static final String JSON_PATH_TEXT = "&>>";
    /** Stands for {@code date(x)}, which the parser turns into a cast without that name. */
    static final String DATE = "postgres date";
    /** Stands for PostgreSQL's {@code regexp_matches}, whose name the parser gives to {@code ~}. */
    static final String MATCHES = "postgres regexp_matches";
    /** Stands for DuckDB's {@code regexp_full_match}, whose name the parser gives to SIMILAR TO. */
    static final String FULL_MATCH = "duckdb regexp_full_match";

    private static final Map<String, String> RENAMED =
            Map.of("regexp_full_match", FULL_MATCH, "regexp_matches", MATCHES);
    private static final Set<String> KEYWORD_FUNCTIONS = Set.of(
            "current_catalog",
            "current_date",
            "current_role",
            "current_schema",
            "current_time",
            "current_timestamp",
            "current_user",
            "localtime",
            "localtimestamp",
            "session_user",
            "user");
    private static final Set<String> ENDS_OPERAND = Set.of(
            ",", "=", "<", ">", "and", "or", "is", "when", "then", "else", "end", "as", "from", "where", "group",
            "having", "order", "on", "select");
    private static final Pattern ESCAPE = Pattern.compile(
            "(?s)''|\\\\(?:([0-7]{1,3})|x(\\p{XDigit}{1,2})|u(\\p{XDigit}{4})|U(00\\p{XDigit}{6})|(.))");

    private final String sql;
    private final List<Token> tokens;
    private final boolean hasOuterJoin;
    private final StringBuilder text = new StringBuilder();
    private final Deque<Parentheses> open = new ArrayDeque<>();
    private int position;
    private int copied;

    /** A pair of parentheses that the current token is in. */
    private static final class Parentheses {
        boolean ofCast;
        boolean closesTwice;
        boolean afterMatchOperator;
    }

    private TokenRewriter(String sql) {
        this.sql = sql;
        tokens = Token.of(sql);
        hasOuterJoin = IntStream.range(1, tokens.size())
                .anyMatch(i ->
                        tokens.get(i).is("join") && tokens.get(i - 1).value().matches("left|right|full|outer"));
    }

    static String rewrite(String sql) {
        TokenRewriter rewriter = new TokenRewriter(sql);
        rewriter.open.push(new Parentheses());
        for (; rewriter.position < rewriter.tokens.size(); rewriter.position++) {
            rewriter.visit(rewriter.tokens.get(rewriter.position));
        }
        return rewriter.text.append(sql, rewriter.copied, sql.length()).toString();
    }

    private void visit(Token token) {
        Parentheses current = open.getFirst();
        if (token.kind() != Token.Kind.STRING && ENDS_OPERAND.contains(token.value())) {
            current.afterMatchOperator = false;
        }
        if (token.kind() == Token.Kind.WORD) {
            visitWord(token.value());
        } else if (token.kind() == Token.Kind.SPECIAL_STRING) {
            visitPrefixedString(token.text());
        } else if (token.is("(")) {
            Parentheses opened = new Parentheses();
            opened.ofCast = is(-1, "cast");
            opened.closesTwice = startsAnyArray();
            open.push(opened);
            replace(1, opened.closesTwice ? "(" + Sql.name(ANY_ARRAY) + "(" : "(");
        } else if (token.is(")") && open.size() > 1) {
            replace(1, open.pop().closesTwice ? "))" : ")");
        } else if (sql.startsWith("->", token.start()) && !is(2, ">") && !is(-1, "<")) {
            replace(2, " " + JSON_FIELD + " ");
        } else if (sql.startsWith("#>>", token.start())) {
            replace(3, " " + JSON_PATH_TEXT + " ");
        } else if (sql.startsWith("#>", token.start())) {
            replace(2, " " + JSON_PATH + " ");
        } else if (token.is("~")) {
            current.afterMatchOperator = true;
        } else if (token.is("|") && is(1, "|") && current.afterMatchOperator) {
            throw Refusal.of("|| after ~, since the two group differently here", "Add parentheses.");
        }
    }

    private void visitPrefixedString(String literal) {
        char prefix = Character.toLowerCase(literal.charAt(0));
        if (prefix == 'e' && at(1).kind() == Token.Kind.STRING) {
            throw Refusal.of("E'…' that goes on in the next line", "Join the parts with ||.");
        }
        if (prefix == 'e') {
            replace(1, " " + Sql.text(unescape(literal.substring(2, literal.length() - 1))));
        } else if (prefix == 'n') {
            replace(1, " bpchar " + literal.substring(1));
        }
    }

    private void visitWord(String word) {
        if (word.equals("u")
                && is(1, "&")
                && at(2).start() == at(0).start() + 2
                && at(2).text().matches("(?s)['\"].*")) {
            throw Refusal.of("U&", "Write the characters themselves, or E'\\u0041'.");
        }
        if (isTypePosition()) {
            visitType(word);
        } else if (is(1, "(")) {
            visitFunction(word);
        } else if (KEYWORD_FUNCTIONS.contains(word) && !is(-1, ".") && !is(-1, "as") && !is(1, ".")) {
            replace(1, Sql.name(word) + "()");
        } else {
            replace(1, word);
        }
    }

    private boolean isTypePosition() {
        return (is(-1, ":") && is(-2, ":"))
                || (is(-1, "as") && open.getFirst().ofCast)
                || at(1).kind() == Token.Kind.STRING
                || at(1).kind() == Token.Kind.SPECIAL_STRING
                || (is(1, "(") && at(2).kind() == Token.Kind.NUMBER && is(3, ")") && at(4).kind() == Token.Kind.STRING);
    }

    private void visitType(String word) {
        boolean modified = is(1, "(") && at(2).kind() == Token.Kind.NUMBER && is(3, ")");
        if (word.equals("pg_catalog") && is(1, ".") && at(2).kind() == Token.Kind.WORD) {
            replace(2, "");
            position++;
            visitType(at(0).value());
        } else if (word.equals("national") && (is(1, "char") || is(1, "character"))) {
            replace(1, "");
            position++;
            visitType("char");
        } else if (word.equals("n") && at(1).start() == at(0).end()) {
            replace(1, "bpchar ");
        } else if (word.equals("interval")
                && at(1).kind() == Token.Kind.WORD
                && at(1).value().matches("year|month|day|hour|minute|second")) {
            throw Refusal.of(
                    "a cast to interval " + at(1).value(), "Multiply a number by an interval, or use date_trunc.");
        } else if (word.equals("float") && !modified) {
            replace(1, "float8");
        } else if (word.matches("n?char|character") && !is(1, "varying")) {
            replace(1, modified || at(1).kind() == Token.Kind.STRING ? "bpchar" : "bpchar(1)");
        } else if (word.matches("time(stamp)?(tz)?|interval") && modified && is(2, "6")) {
            replace(4, word + " ");
        } else if (word.matches("time(stamp)?(tz)?|interval")
                && modified
                && !(word.equals("timestamp") && at(2).text().matches("[03]") && !is(4, "with"))) {
            throw Refusal.of("the precision of " + word + "(" + at(2).text() + ")", "Use date_trunc.");
        } else {
            replace(1, word);
        }
    }

    private void visitFunction(String word) {
        if (word.equals("extract") && is(3, "from")) {
            replace(4, "\"extract\"(" + Sql.text(at(2).value()) + ",");
            open.push(new Parentheses());
        } else if (word.equals("date") && !is(-1, ".") && !namesTable()) {
            replace(1, Sql.name(DATE));
        } else if (word.equals("like_escape")) {
            throw Refusal.of("the function " + word, "Use the operator LIKE.");
        } else if (word.equals("count") && is(3, ".") && is(4, "*") && is(5, ")")) {
            if (hasOuterJoin) {
                throw Refusal.of("count of a table's rows beside an outer join", "Count a column that is never NULL.");
            }
            replace(6, "count(*)");
        } else if (word.matches("any|some|all") && (is(-1, "like") || is(-1, "ilike"))) {
            replace(1, Sql.name(word.equals("all") ? ALL_PATTERNS : ANY_PATTERN));
        } else if (word.matches("any|some|all") && (is(-1, "~") || (is(-1, "*") && is(-2, "~")))) {
            throw Refusal.of("~ with " + word.toUpperCase(Locale.ROOT), "Use LIKE, or join the patterns with |.");
        } else {
            replace(1, RENAMED.containsKey(word) ? Sql.name(RENAMED.get(word)) : word);
        }
    }

    /** Whether the current word is a table's alias or a CTE's name, with its columns after it. */
    private boolean namesTable() {
        int after = 2;
        while (at(after).isName() && is(after + 1, ",")) {
            after += 2;
        }
        return is(-1, "as") || (is(after + 1, ")") && is(after + 2, "as") && is(after + 3, "("));
    }

    private boolean startsAnyArray() {
        if (!(is(-1, "any") || is(-1, "some") || is(-1, "all")) || !(is(-2, "=") || is(-2, "<") || is(-2, ">"))) {
            return false;
        }
        int first = 1;
        while (is(first, "(")) {
            first++;
        }
        return !(is(first, "select") || is(first, "with") || is(first, "values") || is(first, "from"));
    }

    /** The text of an {@code E'…'} literal. DuckDB does not know its Unicode escapes. */
    private static String unescape(String body) {
        return ESCAPE.matcher(body).replaceAll(escape -> {
            String other = escape.group(5);
            if (escape.group().equals("''") || other != null) {
                int control = other == null ? -1 : "bfnrt".indexOf(other);
                return Matcher.quoteReplacement(
                        other == null ? "'" : control < 0 ? other : "\b\f\n\r\t".substring(control, control + 1));
            }
            int code = escape.group(1) != null
                    ? Integer.parseInt(escape.group(1), 8)
                    : Integer.parseInt(escape.group().substring(2), 16);
            boolean isByte = escape.group(1) != null || escape.group(2) != null;
            if (code == 0 || code > (isByte ? 0x7F : Character.MAX_CODE_POINT)) {
                throw Refusal.of("the escape " + escape.group(), "Write the character itself.");
            }
            return Matcher.quoteReplacement(Character.toString(code));
        });
    }

    /** Replaces tokens from the current one on, and moves to the last of them. */
    private void replace(int count, String replacement) {
        text.append(sql, copied, at(0).start()).append(replacement);
        position += count - 1;
        copied = at(0).end();
    }

    private boolean is(int offset, String keyword) {
        return at(offset).is(keyword);
    }

    private Token at(int offset) {
        int index = position + offset;
        return index >= 0 && index < tokens.size() ? tokens.get(index) : new Token(Token.Kind.SYMBOL, "", sql.length());
    }
}
