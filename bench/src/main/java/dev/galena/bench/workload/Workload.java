package dev.galena.bench.workload;

import dev.galena.bench.harness.BenchRun;
import java.io.IOException;
import java.util.Locale;

/** What can be run, in the order in which it runs. */
public enum Workload {
    DASHBOARD,
    DISTINCT,
    STALE,
    MISS,
    PROCESS,
    CONCURRENT,
    SERVER,
    WORKER,
    SOAK,
    SPARK,
    BUILD,
    MEMORY,
    HISTORY,
    SSB,
    TUNING,
    WIDE;

    public void run(BenchRun bench) throws IOException {
        Runner runner = switch (this) {
            case DASHBOARD -> DashboardWorkload::run;
            case DISTINCT -> DistinctWorkload::run;
            case STALE -> StaleWorkload::run;
            case MISS -> MissWorkload::run;
            case PROCESS -> ProcessWorkload::run;
            case CONCURRENT -> ConcurrentWorkload::run;
            case SERVER -> ServerWorkload::run;
            case WORKER -> WorkerWorkload::run;
            case SOAK -> SoakWorkload::run;
            case SPARK -> SparkWorkload::run;
            case BUILD -> BuildWorkload::run;
            case MEMORY -> MemoryWorkload::run;
            case HISTORY -> HistoryWorkload::run;
            case SSB -> SsbWorkload::run;
            case TUNING -> TuningWorkload::run;
            case WIDE -> WideWorkload::run;
        };
        runner.run(bench);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    private interface Runner {
        void run(BenchRun bench) throws IOException;
    }
}
