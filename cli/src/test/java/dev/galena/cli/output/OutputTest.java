package dev.galena.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lifecycle.UpdateReport;
import dev.galena.model.TimeRange;
import dev.galena.model.time.Grain;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.Timeline;
import dev.galena.server.format.CsvOutput;
import dev.galena.server.format.ValueFormatter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OutputTest {
    @Test
    void tablesLineUpWithWideCharacters() {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        StandardStreams streams = new StandardStreams(InputStream.nullInputStream(), output, output, false);
        new TextTable(streams, TextTable.left("城市"), TextTable.right("n"))
                .print(List.of(
                        List.of("哈尔滨", 1),
                        List.of("👨‍👩‍👧🇨🇳", 22),
                        List.of("e\u0301", 333),
                        Arrays.asList("a\nb", null)));
        streams.flush();
        assertThat(output.toString(StandardCharsets.UTF_8).lines())
                .containsExactly(
                        "城市       n",
                        "------  ----",
                        "哈尔滨     1",
                        "👨‍👩‍👧🇨🇳      22",
                        "e\u0301        333",
                        "a\\nb    NULL");
    }

    @Test
    void manyRangesAreSummarizedExceptInADryRun() {
        Timeline days = new Timeline(ZoneId.of("UTC"), Grain.DAY);
        UpdateReport report = new UpdateReport(
                IntStream.range(0, 10)
                        .mapToObj(index -> new UpdateReport.Item(
                                UpdateReport.Action.BUILT, "c", TimeRange.of(days, PeriodRange.of(2 * index)), "new"))
                        .toList(),
                List.of(),
                10);
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        StandardStreams streams = new StandardStreams(InputStream.nullInputStream(), output, output, false);
        UpdateOutput.print(streams, report, false, Duration.ZERO);
        UpdateOutput.print(streams, report, true, Duration.ZERO);
        streams.flush();
        assertThat(output.toString(StandardCharsets.UTF_8))
                .containsOnlyOnce("10 ranges within [1970-01-01, 1970-01-20)")
                .containsOnlyOnce("[1970-01-03, 1970-01-04)");
    }

    @Test
    void controlCharactersInDataAreEscaped() {
        assertThat(TerminalText.escape("\033[2J\u009b\u202e")).isEqualTo("\\u001b[2J\\u009b\\u202e");
    }

    @Test
    void csvKeepsNullApartFromEmptyText() throws IOException {
        assertThat(csv(null, "", "a,b", "a\"b", "a\nb", "a\rb", "a b", null))
                .isEqualTo(",\"\",\"a,b\",\"a\"\"b\",\"a\nb\",\"a\rb\",a b,\n");
    }

    @Test
    void csvEscapesFormulasButNotNumbers() throws IOException {
        assertThat(csv("=1+1", "@x", " +a", "-1+1", "-5", -5, new BigDecimal("-1.50")))
                .isEqualTo("'=1+1,'@x,' +a,'-1+1,-5,-5,-1.50\n");
    }

    @Test
    void jsonKeepsEveryDigit() {
        assertThat(ValueFormatter.text(Arrays.asList(
                        new BigInteger("170141183460469231731687303715884105727"),
                        new BigDecimal("0.00000000010"),
                        12_000_000.0,
                        1e300,
                        0.1f,
                        Double.NaN,
                        Double.NEGATIVE_INFINITY,
                        LocalDateTime.of(2024, 1, 2, 3, 0),
                        Map.of(1, new byte[] {-1}),
                        null)))
                .isEqualTo("[170141183460469231731687303715884105727,0.00000000010,12000000.0,1.0E300,0.1,\"NaN\","
                        + "\"-Infinity\",\"2024-01-02T03:00:00\",{\"1\":\"\\\\xFF\"},null]");
    }

    private static String csv(Object... row) throws IOException {
        StringWriter text = new StringWriter();
        CsvOutput.write(text, List.of(Arrays.asList(row)));
        return text.toString();
    }
}
