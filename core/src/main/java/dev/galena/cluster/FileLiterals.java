package dev.galena.cluster;

import dev.galena.sql.Token;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Finds where SQL names files. Galena writes each as one absolute path in quotes, through {@link Sql#file}. */
public final class FileLiterals {
    private FileLiterals() {}

    /** Offers each literal that may name a file, with its quotes, and puts in its place what is given back. */
    static String replace(String sql, Function<String, Optional<String>> replacement) {
        StringBuilder result = new StringBuilder();
        int copied = 0;
        for (Token literal : paths(sql)) {
            Optional<String> replaced = replacement.apply(literal.text());
            if (replaced.isPresent()) {
                result.append(sql, copied, literal.start()).append(replaced.get());
                copied = literal.end();
            }
        }
        return result.append(sql, copied, sql.length()).toString();
    }

    public static void forEach(String sql, Consumer<String> action) {
        paths(sql).forEach(literal -> action.accept(literal.text()));
    }

    private static List<Token> paths(String sql) {
        return Token.of(sql).stream()
                .filter(token ->
                        token.kind() == Token.Kind.STRING && token.text().startsWith("'/"))
                .toList();
    }
}
