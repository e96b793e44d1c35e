package dev.galena.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.server.testing.ServerFixture;
import dev.galena.server.testing.Shop;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConsoleFilesTest {
    @Test
    void servesOnlyItsOwnFilesUnderAStrictPolicy(@TempDir Path folder) {
        try (ServerFixture serverFixture = new ServerFixture(Shop.in(folder, 1))) {
            ServerFixture.Reply page = serverFixture.sendAs(null, "GET", "/", "");
            assertThat(page.body()).contains("<title>Galena</title>");
            assertThat(page.headers().allValues("Content-Security-Policy"))
                    .singleElement()
                    .asString()
                    .contains("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
                    .doesNotContain("unsafe");

            ServerFixture.Reply library = serverFixture.sendAs(null, "GET", "/console/lib/chart.js", "");
            assertThat(library.body()).contains("Chart.js");
            String tag = library.headers().firstValue("ETag").orElseThrow();
            assertThat(serverFixture
                            .sendAs(null, "GET", "/console/lib/chart.js", "", "If-None-Match", tag)
                            .status())
                    .isEqualTo(304);
            assertThat(serverFixture
                            .sendAs(null, "GET", "/console/main.js", "", "If-None-Match", tag)
                            .status())
                    .isEqualTo(200);

            for (String path : List.of("ConsoleFiles.class", "index.html", "absent.js", "../rest/openapi.yaml")) {
                serverFixture.get("/console/" + path).error(404, "NOT_FOUND");
            }
        }
    }
}
