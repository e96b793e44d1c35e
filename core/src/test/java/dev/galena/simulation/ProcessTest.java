package dev.galena.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import dev.galena.segment.Progress.Phase;
import dev.galena.testing.Background;
import dev.galena.testing.Rows;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Kills and races real sync processes, while this process keeps querying everything that the cube has. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class ProcessTest {
    @TempDir
    Path folder;

    @TempDir
    Path scratch;

    private final AtomicBoolean done = new AtomicBoolean();

    @Test
    void killedAndRacingWritersLoseNothingAndCountNothingTwice() throws Exception {
        try (Simulation simulation = PendingSyncFixture.create(folder)) {
            ExpectedChanges expected = simulation.runner.expectedChanges().sync(Set.of());
            CompletableFuture<Integer> reader = readInALoop(simulation);
            try {
                // Each kill lands in the step itself, or just after it.
                for (Phase phase : List.of(Phase.WRITING, Phase.COMMITTING)) {
                    try (SyncProcess victim = new SyncProcess(folder, scratch)) {
                        victim.runTo(Phase.WRITING);
                        victim.proceed();
                        victim.runTo(phase);
                        victim.proceed();
                        victim.kill();
                        assertThat(victim.exitStatus()).isNotZero();
                    }
                }
                race();
            } finally {
                done.set(true);
            }
            assertThat(reader.join()).isPositive();
            simulation.runner.verifyCommits(expected, true, true);
            PendingSyncFixture.assertRecovers(simulation);
        }
    }

    /** Two processes wait for the lock of a third, which is then killed. */
    private void race() throws Exception {
        try (SyncProcess holder = new SyncProcess(folder, scratch)) {
            holder.runTo(Phase.COMMITTING);
            try (SyncProcess first = new SyncProcess(folder, scratch);
                    SyncProcess second = new SyncProcess(folder, scratch)) {
                first.runTo(Phase.WAITING);
                second.runTo(Phase.WAITING);
                first.runFreely();
                second.runFreely();
                holder.kill();
                assertThat(List.of(first.exitStatus(), second.exitStatus())).containsOnly(0);
            }
        }
    }

    /** The query leaves out the day that is due to expire, whose source is gone. */
    private CompletableFuture<Integer> readInALoop(Simulation simulation) {
        SimulatedQuery query = new SimulatedQuery(
                OrdersTable.ORDERS, simulation.cube.spec().features(), true, Days.between(5, 30), false);
        assertThat(simulation.checkQuery(query)).isEqualTo("mixed");
        Galena galena = simulation.project.galena();
        List<List<Object>> expected = galena.query(query.sql()).rows();
        return Background.supply(() -> {
            int answers = 0;
            for (; !done.get(); answers++) {
                QueryResult result = galena.query(query.sql());
                assertThat(Rows.difference(result.rows(), expected, false)).isEmpty();
                assertThat(result.route()).as("%s", result.plan()).isNotEqualTo(Route.SOURCE);
                LockSupport.parkNanos(result.elapsed().toNanos());
            }
            return answers;
        });
    }
}
