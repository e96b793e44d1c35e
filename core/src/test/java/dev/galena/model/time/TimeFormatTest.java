package dev.galena.model.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.model.YamlPosition;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;

class TimeFormatTest {
    @Test
    void translatesPatterns() {
        assertThat(parse("yyyyMM")).isEqualTo(new TimeFormat("%Y%m", ChronoUnit.MONTHS));
        assertThat(parse("yyyy年M月d日")).isEqualTo(new TimeFormat("%Y年%m月%d日", ChronoUnit.DAYS));
        assertThat(parse("yyyy-MM-dd'T'HH:mm%")).isEqualTo(new TimeFormat("%Y-%m-%dT%H:%M%%", ChronoUnit.MINUTES));
    }

    @Test
    void refusesCommonMistakes() {
        assertThatThrownBy(() -> parse("yyyy-mm-dd"))
                .hasMessageContainingAll("galena.yaml:3", "needs a year and a month");
        assertThatThrownBy(() -> parse("YYYY-MM-dd")).hasMessageContaining("unknown field \"YYYY\"");
    }

    private static TimeFormat parse(String pattern) {
        return new YamlPosition(Path.of("galena.yaml"), 3).locateErrors(() -> TimeFormat.parse(pattern));
    }
}
