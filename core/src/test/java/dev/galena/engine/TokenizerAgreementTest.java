package dev.galena.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.catalog.LiteralRedactor;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Query;
import dev.galena.sql.Token;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the tokenizer against DuckDB's parser, on random text that is dense with quotes and comments. */
class TokenizerAgreementTest {
    private static final List<String> NOISE = List.of(
            "'", "''", "\"", "`", "\\", "\\'", "$$", "$a$", "$", "--", "/*", "*/", "\n", "\r", " ", ",", "e", "é",
            "q7");
    private static final List<String> FORMS = List.of(
            "'@'",
            "E'@'",
            "e'@'",
            "N'@'",
            "DATE'@'",
            "c LIKE'@'",
            "$$@$$",
            "$a$@$a$",
            "\"c@\"",
            "`c@`",
            "c/*@*/",
            "c--@\n",
            "c$a$",
            "c7",
            "x'77'",
            "B'01'",
            "7",
            "7.",
            ".7",
            "7.7e-7",
            "7_777",
            "7E7",
            "$1",
            "true");
    private static final List<String> SEPARATORS = List.of(",", " , ", "||", " + ", ",\t", "\f,");

    private final Random random = new Random(20_240_113);

    @Test
    void findsTheLiteralsAndCommentsThatDuckDbFinds(@TempDir Path folder) {
        int valid = 0;
        try (Engine engine = new Engine(ZoneId.of("UTC"), 1 << 28, folder)) {
            for (int round = 0; round < 1_500; round++) {
                String sql = "SELECT " + item() + pick(SEPARATORS) + item();
                Query query;
                try {
                    query = engine.dialect().parse(sql);
                } catch (GalenaException invalid) {
                    continue;
                }
                valid++;
                List<Token> tokens = Token.of(sql);
                assertThat(tokens).as(sql).noneMatch(token -> token.kind() == Token.Kind.UNCLOSED);
                // A token that was cut in two, or a comment that was missed, would change the tree.
                String spaced = tokens.stream()
                        .map(token -> token.kind() == Token.Kind.SYMBOL ? token.text() : "\n" + token.text() + "\n")
                        .collect(Collectors.joining());
                assertThat(engine.dialect().print(engine.dialect().parse(spaced)))
                        .as(sql)
                        .isEqualTo(engine.dialect().print(query));
                // With a literal in each place that was redacted, the parser finds no other.
                String filled = LiteralRedactor.sql(sql).replace("?", " '' ");
                assertThat(engine.dialect().parse(filled).collect(Expression.Literal.class))
                        .as(sql)
                        .allMatch(literal -> literal.text().isEmpty());
                assertThat(LiteralRedactor.sql(LiteralRedactor.sql(sql))).isEqualTo(LiteralRedactor.sql(sql));
            }
        }
        assertThat(valid).isGreaterThan(700);
    }

    @Test
    void takesTheSameCharactersForSpaces(@TempDir Path folder) {
        try (Engine engine = new Engine(ZoneId.of("UTC"), 1 << 28, folder)) {
            for (char character = 1; character < Character.MAX_VALUE; character++) {
                if (character <= ' '
                        || Character.isSpaceChar(character)
                        || Character.getType(character) == Character.FORMAT) {
                    String sql = "SELECT a" + character + "b";
                    boolean splits = engine.dialect()
                            .parse(sql)
                            .collect(Expression.Column.class)
                            .get(0)
                            .name()
                            .equals("a");
                    assertThat(Token.of(sql)).as("U+%04X", (int) character).hasSize(splits ? 3 : 2);
                }
            }
        }
    }

    private String item() {
        String noise =
                Stream.generate(() -> pick(NOISE)).limit(random.nextInt(4)).collect(Collectors.joining());
        return pick(FORMS).replace("@", noise);
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
