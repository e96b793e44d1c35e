package dev.galena.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.catalog.Event;
import dev.galena.lifecycle.AuditOptions;
import dev.galena.lifecycle.AuditReport;
import dev.galena.lifecycle.SegmentListing;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.sql.ErrorCode;
import dev.galena.testing.Project;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs commands on one cube. It computes each command's {@link ExpectedChanges} first, and then checks the cube's
 * history against them.
 */
final class CommandRunner {
    private final Project project;
    private final ExpectedCube cube;
    private final List<ExpectedCube> cubes;
    private final RowTracker rowTracker;
    private final DamageInjector damage;
    private final CoverageCounts counts;
    private int eventsSeen;

    /** The fewest source rows with which the last command could build its days. */
    private long rowsToRead;

    private boolean interrupted;

    CommandRunner(
            Project project,
            ExpectedCube cube,
            List<ExpectedCube> cubes,
            RowTracker rowTracker,
            DamageInjector damage,
            CoverageCounts counts) {
        this.project = project;
        this.cube = cube;
        this.cubes = cubes;
        this.rowTracker = rowTracker;
        this.damage = damage;
        this.counts = counts;
    }

    ExpectedCube cube() {
        return cube;
    }

    /** Whether the cube's last update crashed, so that its commits may lack their manifest. */
    boolean wasInterrupted() {
        return interrupted;
    }

    /** Returns an action that resets this runner and its expected cube to their present state. */
    Runnable backUp() {
        int seen = eventsSeen;
        boolean crashed = interrupted;
        Runnable record = cube.backUp();
        return () -> {
            interrupted = crashed;
            eventsSeen = seen;
            record.run();
        };
    }

    ExpectedChanges expectedChanges() {
        cube.allowDroppedFeatures();
        rowTracker.recordOnlyCopies(cube);
        return new ExpectedChanges(cube, cubes, damage);
    }

    UpdateReport sync(UpdateOptions options) {
        return sync(options, options.allowDeletes() ? cube.days() : Set.of());
    }

    /** Syncs with a confirmation to remove these days, and no others. */
    UpdateReport confirm(Set<Integer> days, UpdateOptions options) {
        return sync(
                options.withAllowDeletes(false)
                        .withForce(false)
                        .withConfirmed(days.stream().map(Days::range).toList()),
                days);
    }

    private UpdateReport sync(UpdateOptions options, Set<Integer> deletable) {
        boolean mustRepair =
                damage.isAudited() && !damage.affectedDays(cube).isEmpty() && !damage.mayBeBeyondRepair(cube);
        UpdateReport report =
                run(expectedChanges().sync(deletable), () -> project.galena().sync(cube.name(), options));
        if (mustRepair && report.failures().isEmpty()) {
            assertThat(damage.affectedDays(cube)).as("days left damaged").isEmpty();
        }
        return report;
    }

    UpdateReport build(int from, int to, UpdateOptions options) {
        return run(
                expectedChanges().build(from, to, options.allowDeletes()),
                () -> project.galena().build(cube.name(), Days.text(from), Days.text(to), options));
    }

    UpdateReport merge(int from, int to, UpdateOptions options) {
        return run(
                expectedChanges().merge(from, to),
                () -> project.galena().merge(cube.name(), Days.text(from), Days.text(to), options));
    }

    UpdateReport drop(int from, int to, UpdateOptions options) {
        return run(
                expectedChanges().drop(from, to, options.force()),
                () -> project.galena().drop(cube.name(), Days.text(from), Days.text(to), options));
    }

    UpdateReport seal(int before, UpdateOptions options) {
        return run(
                expectedChanges().seal(before), () -> project.galena().seal(cube.name(), Days.text(before), options));
    }

    UpdateReport unseal(int from, int to, UpdateOptions options) {
        return run(
                expectedChanges().unseal(from, to),
                () -> project.galena().unseal(cube.name(), Days.text(from), Days.text(to), options));
    }

    /** An audit must find something exactly when there is damage. */
    void audit(boolean repair) {
        ExpectedChanges expected = repair ? expectedChanges().repair() : expectedChanges();
        boolean damaged = !damage.affectedDays(cube).isEmpty();
        AuditReport report = project.galena()
                .audit(cube.name(), AuditOptions.defaults().withSample(1).withRepair(repair));
        verifyCommits(expected, false, false);
        assertThat(!report.mismatches().isEmpty()).as("%s finds damage", report).isEqualTo(damaged);
        if (damaged) {
            damage.markAudited();
        }
    }

    private UpdateReport run(ExpectedChanges expected, Supplier<UpdateReport> command) {
        UpdateReport report;
        try {
            report = command.get();
            interrupted = false;
        } catch (SimulatedCrash crash) {
            interrupted = true;
            verifyCommits(expected, false, false);
            throw crash;
        }
        List<ErrorCode> failures =
                report.failures().stream().map(UpdateReport.Failure::code).toList();
        boolean stopped = failures.contains(ErrorCode.STORAGE);
        Set<Integer> built = verifyCommits(expected, !stopped, failures.isEmpty());
        for (int day : failures.isEmpty() ? expected.safeToDelete : Set.<Integer>of()) {
            assertSafeToDelete(day);
        }
        assertThat(Days.of(report.built().stream().map(UpdateReport.Item::range))
                        .tailSet(0))
                .isEqualTo(built);
        if (cube.inputs(Days.UNDATED).rows().isEmpty()) {
            assertThat(report.sourceRowsRead()).isEqualTo(rowsToRead);
        }
        if (!stopped) {
            assertThat(Days.of(report.items(Action.IGNORED).stream().map(UpdateReport.Item::range)))
                    .as("frozen days with late rows")
                    .containsAll(expected.ignored);
            assertThat(report.failures())
                    .as("failures without reason")
                    .allMatch(failure -> expected.failures
                            .getOrDefault(failure.code(), TriState.NO)
                            .isPossible());
            expected.failures.forEach((code, certainty) -> assertThat(certainty.isCertain() && !failures.contains(code))
                    .as("must fail with %s: %s", code, report)
                    .isFalse());
        }
        return report;
    }

    private void assertSafeToDelete(int day) {
        Set<Order> rows = cube.rowsInFiles(day);
        assertThat(rows.stream().filter(order -> !cube.holds(order)))
                .as("rows that the seal of day %s lacks", day)
                .isEmpty();
        cube.undated().markHeld(rows);
        if (cube.inputs(day).exist()) {
            assertThat(cube.sealed()).as("sealed days").contains(day);
        }
    }

    /**
     * Checks what was committed since the last call, applies it to the expected cube, and returns the days that were
     * built.
     */
    Set<Integer> verifyCommits(ExpectedChanges expected, boolean finished, boolean succeeded) {
        Set<Integer> built = new TreeSet<>();
        Set<Integer> removed = cube.built();
        Set<Integer> sealedBefore = cube.sealed();
        Set<Integer> vanished = Days.where(removed, day -> cube.hasVanished(day).isCertain());
        Set<Integer> damaged = Set.copyOf(damage.affectedDays(cube));
        Set<Integer> destroyed = Set.copyOf(damage.destroyedDays(cube));
        boolean undatedChanged = false;
        rowsToRead = 0;
        List<Event> history = project.galena().history(cube.name());
        for (Event event : history.subList(eventsSeen, history.size())) {
            NavigableSet<Integer> days = Days.of(event.range());
            if (days.contains(Days.UNDATED)) {
                undatedChanged |= event.action().matches("built|removed");
            } else if (event.action().equals(Action.BUILT.word())) {
                recordBuild(event, days.first(), expected, damaged, built.add(days.first()));
            } else if (event.action().matches("removed|expired|dropped")) {
                cube.undated().markPossiblyRemoved(days);
                cube.remove(days);
            }
        }
        eventsSeen = history.size();
        removed.removeAll(cube.built());
        damage.refresh();
        List<SegmentListing.Entry> listed =
                project.galena().segments(cube.name()).segments();
        cube.setSegments(
                listed.stream().map(segment -> Days.of(segment.range())).toList(),
                Days.where(
                        Days.of(listed.stream().flatMap(segment -> segment.sealed().stream())),
                        day -> day != Days.UNDATED));

        checkUndated(expected, undatedChanged, finished, succeeded, listed);
        if (!cube.sealed().containsAll(sealedBefore)) {
            // The undated rows in the files of unsealed days are merged with the other undated rows by the next sync.
            cube.undated().markPossiblyStale();
        }
        rowTracker.assertNothingLost(cube, expected.confirmed);
        assertThat(Days.where(cube.built(), day -> !cube.isCovered(day)))
                .as("lost days")
                .isEmpty();
        listed.stream()
                .filter(segment -> segment.range().from().isPresent())
                .forEach(segment -> assertThat(segment.sourceRows())
                        .as("rows of %s", segment)
                        .isEqualTo(rowsOf(Days.of(segment.range()))));
        checkSeals(expected, sealedBefore, finished);
        assertAsExpected("built", built, expected.build.tailMap(0), finished);
        assertAsExpected("removed", removed, expected.remove.tailMap(0), finished);
        cube.expire(expected.expire, TriState.of(finished, true));
        cube.markExpiryUncertain(cube::isCovered);

        counts.add("days built", built.size());
        counts.add(
                "days built of necessity",
                Days.where(built, day -> expected.build.get(day) == TriState.YES)
                        .size());
        counts.add("sealed days rebuilt", Days.common(built, sealedBefore).size());
        counts.add("damaged days rebuilt", Days.common(built, destroyed).size());
        counts.add(
                "vanished days kept",
                Days.where(vanished, day -> cube.hasVanished(day).isCertain()).size());
        counts.add(
                "vanished days given up",
                Days.where(vanished, day -> built.contains(day) || removed.contains(day))
                        .size());
        return built;
    }

    private void checkUndated(
            ExpectedChanges expected,
            boolean changed,
            boolean finished,
            boolean succeeded,
            List<SegmentListing.Entry> listed) {
        ExpectedUndatedRows undated = cube.undated();
        TriState due = expected.build
                .getOrDefault(Days.UNDATED, TriState.NO)
                .or(expected.remove.getOrDefault(Days.UNDATED, TriState.NO));
        assertAsExpected("built", changed ? Set.of(Days.UNDATED) : Set.of(), Map.of(Days.UNDATED, due), finished);
        if (changed) {
            undated.rebuild(expected.syncs && succeeded, expected.confirmed.contains(Days.UNDATED));
        }
        if (succeeded && (expected.syncs || expected.seals)) {
            undated.recordSuccess(expected.syncs);
        } else if (changed || expected.seals) {
            undated.markPossiblyStale();
        }
        assertThat(listed.stream()
                        .filter(segment -> segment.range().from().isEmpty())
                        .mapToLong(SegmentListing.Entry::sourceRows)
                        .sum())
                .as("undated rows in the cube")
                .isGreaterThanOrEqualTo(undated.orders().stream()
                        .filter(order -> undated.holds(order).isCertain())
                        .count());
    }

    private void recordBuild(Event event, int day, ExpectedChanges expected, Set<Integer> damaged, boolean first) {
        String before = recordedTotal(day);
        boolean appended = event.why().equals("appended");
        TriState due =
                cube.isAppended(day).and(TriState.of(!expected.rebuilds && !damaged.contains(day), !expected.rebuilds));
        assertThat(appended ? due.isPossible() : !due.isCertain())
                .as("reads only the new files (%s): %s", due, event)
                .isTrue();
        long kept = appended ? recorded(day).count() : 0;
        cube.build(day);
        rowsToRead += recorded(day).count() - kept;
        counts.add("days appended", appended ? 1 : 0);
        counts.add("days appended of necessity", due.isCertain() ? 1 : 0);
        assertThat(first).as("built once: %s", event).isTrue();
        assertThat(event.before().get("gmv")).as("%s", event).isEqualTo(before);
        assertThat(event.after().get("gmv")).as("%s", event).isEqualTo(recordedTotal(day));
    }

    private void checkSeals(ExpectedChanges expected, Set<Integer> before, boolean finished) {
        Set<Integer> added = Days.where(cube.sealed(), day -> !before.contains(day));
        for (int day : added) {
            assertSafeToDelete(day);
        }
        assertThat(Days.common(added, damage.destroyedDays(cube)))
                .as("damaged days that were sealed")
                .isEmpty();
        assertThat(added).as("days sealed unasked").allMatch(cube::mayBeSealed);
        // A day that has no rows left loses its seal when its segment is removed.
        Map<Integer, TriState> unseal = new TreeMap<>(expected.unseal);
        unseal.keySet().retainAll(before);
        Days.where(before, day -> !cube.isCovered(day)).forEach(day -> unseal.putIfAbsent(day, TriState.MAYBE));
        assertAsExpected("unsealed", Days.where(before, day -> !cube.sealed().contains(day)), unseal, finished);
    }

    private static void assertAsExpected(String what, Set<Integer> done, Map<Integer, TriState> due, boolean finished) {
        assertThat(Days.where(done, day -> due.getOrDefault(day, TriState.NO) == TriState.NO))
                .as("days %s without need", what)
                .isEmpty();
        assertThat(Days.where(due.keySet(), day -> finished && due.get(day) == TriState.YES && !done.contains(day)))
                .as("days not %s", what)
                .isEmpty();
    }

    private Stream<Order> recorded(int day) {
        return cube.builtFrom(day).orders().stream();
    }

    private long rowsOf(Set<Integer> days) {
        return days.stream().flatMap(this::recorded).count();
    }

    private String recordedTotal(int day) {
        return recorded(day)
                .map(Order::amount)
                .filter(Objects::nonNull)
                .reduce(Long::sum)
                .map(String::valueOf)
                .orElse(null);
    }
}
