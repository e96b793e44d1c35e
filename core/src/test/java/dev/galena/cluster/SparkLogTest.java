package dev.galena.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.model.ClusterSettings;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SparkLogTest {
    @Test
    void redactsAPasswordInsideASetting(@TempDir Path folder) throws IOException {
        String url = "jdbc:mysql://db:3306/hive?user=galena&password=made-up-word&useSSL=true";
        SparkLog log = new SparkLog(folder);
        log.addSecrets(ClusterSettings.secretsIn("javax.jdo.option.ConnectionURL", url));
        assertThat(log.redact("Cannot open " + url)).isEqualTo("Cannot open " + url.replace("made-up-word", "***"));
    }
}
