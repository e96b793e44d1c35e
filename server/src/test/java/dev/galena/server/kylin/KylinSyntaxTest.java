package dev.galena.server.kylin;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KylinSyntaxTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT '{fn now()} DEFAULT.x' /* floor(a TO b) */, {fn: 1, d: 2}, {d: '2024'}, {}",
                "SELECT (INTERVAL '1' YEAR TO MONTH)",
                "{",
                "} {fn",
                "{fn}",
                "{fn f(}",
                "to x)",
                "floor(a to",
                ""
            })
    void leavesOtherTextAsItIs(String sql) {
        assertThat(KylinSyntax.rewrite(sql)).isEqualTo(sql);
    }
}
