package dev.galena.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.galena.catalog.Event;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.segment.Progress;
import dev.galena.segment.Progress.Phase;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Makes a sync fail at each of its steps in turn. */
class FailureTest {
    @TempDir
    Path folder;

    @Test
    void aCrashAtAnyStepLosesNothing() {
        try (Simulation simulation = PendingSyncFixture.create(folder)) {
            Set<Phase> phases = failAtEveryStep(
                    simulation,
                    () -> {
                        throw new SimulatedCrash();
                    },
                    () -> {});
            assertThat(phases).isEqualTo(EnumSet.complementOf(EnumSet.of(Phase.WAITING, Phase.SPARK)));
            assertThat(simulation.project.galena().history(Simulation.CUBE))
                    .map(Event::action)
                    .contains("expired", "merged", "sealed");
        }
    }

    @Test
    void aFullDiskAtAnyStepLosesNothing() throws Exception {
        Path disk = Files.createDirectory(folder.resolve("warehouse"));
        assumeTrue(
                succeeds("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk.toString()),
                "This user cannot mount a small disk.");
        try (Simulation simulation = PendingSyncFixture.create(folder)) {
            Path filler = disk.resolve("ballast");
            Set<Phase> phases = failAtEveryStep(simulation, () -> fill(filler), () -> LocalFiles.deleteTree(filler));
            assertThat(phases).contains(Phase.WRITING, Phase.COMMITTING);
        } finally {
            assertThat(succeeds("umount", "-l", disk.toString())).isTrue();
        }
    }

    /**
     * Syncs repeatedly, each time injecting the fault at the first step that has not had it yet. Returns the phases
     * that failed.
     */
    private static Set<Phase> failAtEveryStep(Simulation simulation, Runnable fault, Runnable undoFault) {
        Set<Phase> failed = EnumSet.noneOf(Phase.class);
        Set<List<Object>> tried = new HashSet<>();
        List<Phase> injected = new ArrayList<>();
        do {
            injected.clear();
            Map<List<Object>, Integer> seen = new HashMap<>();
            Progress injecting = step -> {
                int events =
                        simulation.project.galena().history(Simulation.CUBE).size();
                List<Object> kind = List.of(events, step.phase());
                // Deletions are all alike, so two stand for the rest.
                int number = Math.min(
                        seen.merge(kind, 1, Integer::sum), step.phase() == Phase.CLEANING ? 2 : Integer.MAX_VALUE);
                if (injected.isEmpty() && tried.add(List.of(kind, number))) {
                    injected.add(step.phase());
                    fault.run();
                }
            };
            try {
                if (!simulation
                        .runner
                        .sync(UpdateOptions.defaults().withProgress(injecting))
                        .failures()
                        .isEmpty()) {
                    failed.addAll(injected);
                }
            } catch (SimulatedCrash crash) {
                failed.addAll(injected);
            }
            PendingSyncFixture.assertAnswers(simulation);
            undoFault.run();
        } while (!injected.isEmpty());
        PendingSyncFixture.assertRecovers(simulation);
        return failed;
    }

    private static void fill(Path file) {
        assertThatThrownBy(() -> Files.write(file, new byte[17 << 20])).isInstanceOf(IOException.class);
    }

    private static boolean succeeds(String... command) throws InterruptedException {
        try {
            return new ProcessBuilder(command).start().waitFor() == 0;
        } catch (IOException noSuchCommand) {
            return false;
        }
    }
}
