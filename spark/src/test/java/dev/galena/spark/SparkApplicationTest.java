package dev.galena.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;

class SparkApplicationTest {
    private static SparkConf settingsFor(String master) {
        return new SparkApplication(new SparkConf(false).setMaster(master)).settings();
    }

    @Test
    void aLocalApplicationListensOnLoopbackAndAsksForASecret() {
        SparkConf local = settingsFor("local[*]");
        assertThat(local.get("spark.driver.bindAddress")).isEqualTo("127.0.0.1");
        assertThat(local.get("spark.authenticate")).isEqualTo("true");
        assertThat(settingsFor("yarn").contains("spark.driver.bindAddress")).isFalse();
    }

    @Test
    void namesInSqlAreNotSearchedForVariables() {
        assertThat(settingsFor("yarn").get("spark.sql.variable.substitute")).isEqualTo("false");
    }
}
