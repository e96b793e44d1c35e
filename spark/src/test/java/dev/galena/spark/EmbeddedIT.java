package dev.galena.spark;

class EmbeddedIT extends EngineContract {
    /** Spark could not start with these settings, so a passing test shows that it is never started. */
    @Override
    String settings() {
        return "spark: {master: nowhere}\n";
    }

    @Override
    String engine() {
        return "embedded";
    }
}
