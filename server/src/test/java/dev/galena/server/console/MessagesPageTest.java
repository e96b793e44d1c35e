package dev.galena.server.console;

import static dev.galena.server.console.MessageCatalogue.CONTROL;
import static dev.galena.server.console.MessageCatalogue.SLOT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MessagesPageTest extends AbstractBrowserTest {
    private static final String WEEK = "[2024-01-01, 2024-01-08)";
    private static final String SHOWN_WEEK = "2024-01-01 – 2024-01-07";

    /** Two English words in a row. The names and SQL of these tests have none. */
    private static final String ENGLISH = "\\b[A-Za-z][a-z]+ [a-z]{2,}\\b";

    /** The tests share the browser, so this leaves it in English. */
    private static final String TRANSLATE = """
            const [language, texts] = arguments;
            return (async () => {
              const { loadMessages, message } = await import("/console/base/messages.js");
              const { loadTexts } = await import("/console/base/texts.js");
              const use = async (name) => {
                localStorage.setItem("galena.language", name);
                await Promise.all([loadTexts(), loadMessages(name)]);
              };
              await use(language);
              try {
                return texts.map((text) => message(text));
              } finally {
                await use("en");
              }
            })();""";

    private List<String> translate(String language, List<String> texts) {
        return browser.script(TRANSLATE, language, texts);
    }

    private String chinese(String text) {
        return translate("zh", List.of(text)).get(0);
    }

    private String english(String text) {
        return translate("en", List.of(text)).get(0);
    }

    private void assertWhollyChinese(List<String> texts) {
        assertThat(translate("zh", texts))
                .isNotEmpty()
                .allSatisfy(text -> assertThat(text.replaceAll("(?m)^(LINE \\d|  ).*", ""))
                        .containsPattern("\\p{IsHan}")
                        .doesNotContainPattern(ENGLISH)
                        .doesNotContain("[2024-"));
        assertThat(translate("en", texts)).noneMatch(text -> text.matches("(?s).*(galena [a-z]| --[a-z]|\\[2024-).*"));
    }

    @Test
    void everyTemplateIsMatchedByItsOwnWording() {
        Map<String, String> chinese = MessageCatalogue.chinese(MessageCatalogue.subjects());
        // The phrases among names apply only inside a slot for names.
        MessageCatalogue.chinese(List.of("names")).forEach((phrase, wording) -> {
            chinese.remove(phrase);
            if (phrase.matches(".*[a-z] .*")) {
                chinese.put(phrase + " no longer there", wording + " 已不存在");
            }
        });
        Map<String, String> overrides = MessageCatalogue.read("messages/en.json");
        // A template with hardly a word of its own applies only around a known message.
        List<String> templates = chinese.keySet().stream()
                .filter(template -> SLOT.matcher(template).replaceAll("").matches("(?:[^A-Za-z]*+[A-Za-z]){4}.*")
                        || !template.matches(".*:(text|names)}.*"))
                .toList();
        List<String> samples = templates.stream()
                .map(template -> fill(template, template, WEEK))
                .toList();
        SoftAssertions softly = new SoftAssertions();
        for (String language : List.of("zh", "en")) {
            Map<String, String> texts = MessageCatalogue.read("texts/" + language + ".json");
            List<String> shown = translate(language, samples);
            for (int i = 0; i < templates.size(); i++) {
                String template = templates.get(i);
                String wording = CONTROL.matcher(
                                (language.equals("zh") ? chinese : overrides).getOrDefault(template, template))
                        .replaceAll(key -> Matcher.quoteReplacement(texts.get(key.group(1))));
                softly.assertThat(shown.get(i))
                        .as(template)
                        .isEqualToIgnoringWhitespace(fill(wording, template, SHOWN_WEEK));
            }
        }
        softly.assertAll();
    }

    private static String fill(String wording, String template, String range) {
        return SLOT.matcher(wording).replaceAll(slot -> {
            String number = slot.group(1);
            if (template.contains("{" + number + ":range}")) {
                return range;
            }
            return (template.contains("{" + number + ":number}") ? "7" : "x") + number;
        });
    }

    @Test
    void errorsOfSqlAreInChinese() {
        assertWhollyChinese(Stream.of(
                        "SELEC 1",
                        "SELECT 'open",
                        "SELECT 1; SELECT 2",
                        "DROP TABLE orders",
                        "SELECT * FROM order_",
                        "SELECT chanel FROM orders",
                        "SELECT o.chanel FROM orders o",
                        "SELECT x.channel FROM orders o",
                        "SELECT region_id FROM orders, regions",
                        "SELECT summ(amount) FROM orders",
                        "SELECT channel, sum(amount) FROM orders",
                        "SELECT sum(channel) FROM orders",
                        "SELECT lower(1, 2)",
                        "SELECT channel::INTEGER FROM orders",
                        "SELECT 'x'::DATE",
                        "SELECT 1000::TINYINT",
                        "SELECT * FROM orders WHERE dt > 5",
                        "SELECT * FROM orders WHERE sum(amount) > 1",
                        "SELECT sum(sum(amount)) FROM orders",
                        "SELECT 1 FROM orders ORDER BY 5",
                        "SELECT 1 UNION SELECT 1, 2",
                        "SELECT (SELECT channel FROM orders)",
                        "SELECT gmv FROM sales_cube",
                        "SELECT measure(gvm) FROM sales_cube")
                .map(sql -> server.query(sql).json().at("/error/message").asText())
                .toList());
    }

    @Test
    void reasonsAndAdviceAreInChinese() {
        List<String> texts = new ArrayList<>();
        for (String sql : List.of(
                "SELECT * FROM orders",
                "SELECT count(*) FROM regions",
                "SELECT user_id, sum(amount) FROM orders GROUP BY 1",
                "SELECT max(amount) FROM orders",
                "SELECT median(amount) FROM orders",
                "SELECT sum(amount) FROM orders WHERE random() > 0.5",
                "SELECT count(*) FROM orders a JOIN orders b USING (order_id)")) {
            JsonNode plan = server.post("/api/explain", Map.of("sql", sql)).expect(200);
            texts.addAll(texts(plan, "reason", "advice"));
        }
        assertThat(texts).anyMatch(text -> text.contains("`galena advise sales_cube`"));
        assertWhollyChinese(texts);
    }

    @Test
    void failuresAndLogsOfJobsAreInChinese(@TempDir Path folder) throws IOException {
        Shop shop = Shop.in(folder, 4).synced();
        try (ServerFixture own = new ServerFixture(shop)) {
            List<JsonNode> jobs = new ArrayList<>();
            jobs.add(own.runJob("build", "{\"from\": \"2023-01-01\", \"to\": \"2023-02-01\"}", "failed"));
            shop.writeDay(4, 1);
            jobs.add(own.runJob("sync", "{}", "finished"));
            shop.write("orders/dt=2024-01-04/cut.parquet", "PAR1, and no more");
            jobs.add(own.runJob("build", "{\"from\": \"2024-01-04\", \"to\": \"2024-01-05\"}", "failed"));
            LocalFiles.tryDeleteTree(folder.resolve("orders/dt=2024-01-04"));
            JsonNode vanished = own.runJob("sync", "{}", "failed");
            jobs.add(vanished);
            jobs.add(own.runJob("seal", "{\"before\": \"2024-01-03\"}", "finished"));
            jobs.add(own.runJob("drop", "{\"from\": \"2024-01-01\", \"to\": \"2024-01-03\"}", "failed"));
            shop.damageCuboids();
            jobs.add(own.runJob("audit", "{\"all\": true}", "failed"));

            List<String> texts = new ArrayList<>();
            for (JsonNode job : jobs) {
                texts.addAll(texts(job, "message", "text", "detail"));
                texts.addAll(texts(job.path("steps"), "name"));
            }
            assertWhollyChinese(texts);
            assertThat(english(vanished.at("/error/message").asText()))
                    .startsWith("The source of 2024-01-04 has vanished")
                    .contains("choose Sync and tick \"Remove data whose source has vanished\"");
        }
    }

    private static List<String> texts(JsonNode reply, String... fields) {
        return Stream.of(fields)
                .flatMap(field -> reply.findValues(field).stream())
                .filter(value -> value.isTextual() && !value.asText().isEmpty())
                .map(JsonNode::asText)
                .toList();
    }

    @Test
    void usersValuesStayAsTheyAre() {
        assertThat(chinese("No cube has the source as its fact table.")).isEqualTo("没有以 the source 为事实表的 Cube。");
        assertThat(chinese("the source has no rows in undated.")).isEqualTo("the source 在无时间的记录没有数据。");
        assertThat(chinese("Cannot read St. Louis/day: it is encrypted.")).isEqualTo("无法读取 St. Louis/day：它已加密。");
        assertThat(chinese("regions changed for key St. Louis")).isEqualTo("regions 有变化，涉及的键：St. Louis");
        for (String value : List.of(WEEK, "x. Try again. y", "x is not a measure of y", "a: b", "{1} $& {job.sync}")) {
            String sql = "sum(x) FILTER (WHERE y = '" + value + "')";
            assertThat(chinese(sql + " is not a measure of c.")).isEqualTo(sql + " 不是 c 的度量。");
            assertThat(chinese("# Add to the measures of c:\n  m: " + sql)).endsWith("下：\n  m: " + sql);
        }
        String excerpt = "\n\nLINE 1: SELECT x -- " + WEEK + ". Try again.\n               ^";
        assertThat(chinese("Try again." + excerpt)).isEqualTo("请重试。" + excerpt);
    }

    @Test
    void ofAnUnknownSentenceOnlyTheRangesChange() {
        assertThat(chinese("Read it with care. Try again. It is new in " + WEEK + ", not in '" + WEEK + "'."))
                .isEqualTo("Read it with care. 请重试。It is new in " + SHOWN_WEEK + ", not in '" + WEEK + "'.");
        assertThat(translate("zh", Arrays.asList(null, ""))).containsExactly(null, "");
    }

    @Test
    void rangesAreWrittenByTheirFirstAndLastMoment() {
        assertThat(english("Read undated, [2024-01-01T09:00:00, 2024-01-01T11:00:00), " + WEEK + " and 3 more"))
                .isEqualTo("Read rows without a time, 2024-01-01 09:00 – 10:59, " + SHOWN_WEEK + " and 3 more");
        assertThat(chinese("the job 7 (build my cube " + WEEK + ")")).isEqualTo("任务 7（构建 my cube " + SHOWN_WEEK + "）");
    }

    @Test
    void longAndDeeplyNestedTextsDoNotStallThePage() {
        List<String> texts = Stream.of("Failed: ", "a; ", "x of y is ", "\"(' ", "A. ", WEEK + ", ")
                .map(part -> part.repeat(5_000) + "end")
                .toList();
        assertThat(translate("zh", texts)).hasSameSizeAs(texts).allMatch(text -> text.endsWith("end"));
    }
}
