package dev.galena.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatementSplitterTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 'a;''b;'", "SELECT 1 AS \"a;\"\"b\"", "SELECT $$;'$$", "SELECT $a$ $$; $a$", "SELECT e'\\';'",
                "SELECT e'a''\\';'", "SELECT '\\'", "SELECT a LIKE'\\'", "SELECT $1", "SELECT a$b$",
                "SELECT /* ; /* ; */ ' */ 1", "SELECT -- it's; a note\n1"
            })
    void keepsAStatementWhole(String sql) {
        assertThat(StatementSplitter.split(sql + "; SELECT 2"))
                .extracting(StatementSplitter.Statement::sql)
                .containsExactly(sql, "SELECT 2");
    }

    @Test
    void skipsEmptyStatementsAndCountsLines() {
        assertThat(StatementSplitter.split("\uFEFF-- a note\r\nSELECT\r\n1;;\r\n/* more */\r\nSELECT 2; -- the end"))
                .containsExactly(
                        new StatementSplitter.Statement("SELECT\r\n1", new TextPosition(2, 1)),
                        new StatementSplitter.Statement("SELECT 2", new TextPosition(5, 1)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT 'a; SELECT 2", "/* a; SELECT 2", "SELECT /* a; 2", "SELECT $$; 2", "SELECT e'\\"})
    void leavesWhatIsUnclosedToTheParser(String sql) {
        assertThat(StatementSplitter.split(sql))
                .extracting(StatementSplitter.Statement::sql)
                .containsExactly(sql);
    }
}
