package dev.galena.sql;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * DuckDB's parser copies the operand of {@code CASE x WHEN …} for each branch. So a CASE in the operand of another grows
 * exponentially, and must be refused before it is parsed.
 */
public final class SimpleCaseLimit {
    private static final int MAX_COPIED_TOKENS = 200_000;

    /** A CASE whose END is still to come. Sizes are in tokens, with all their copies. */
    private static final class OpenCase {
        long size;
        long operandSize = -1;
    }

    private SimpleCaseLimit() {}

    public static void require(String sql) {
        Deque<OpenCase> open = new ArrayDeque<>();
        long copied = 0;
        for (Token token : Token.of(sql)) {
            OpenCase current = open.peek();
            if (token.is("case")) {
                open.push(new OpenCase());
            } else if (current != null && token.is("end")) {
                open.pop();
                open.stream().findFirst().ifPresent(outer -> outer.size += current.size);
            } else if (current != null && token.is("when") && current.operandSize < 0) {
                current.operandSize = current.size;
            } else if (current != null) {
                long copy = token.is("when") ? current.operandSize : 0;
                current.size += 1 + copy;
                copied += copy;
            }
            if (copied > MAX_COPIED_TOKENS) {
                throw new GalenaException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "Each WHEN repeats the operand of its CASE, which comes to more than " + MAX_COPIED_TOKENS
                                + " terms here. Compute the operand in a subquery.");
            }
        }
    }
}
