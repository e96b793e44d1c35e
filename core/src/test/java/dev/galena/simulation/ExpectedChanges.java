package dev.galena.simulation;

import dev.galena.sql.ErrorCode;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** What a command must do to a cube, and what it may do. A command that is interrupted may do any part of it. */
final class ExpectedChanges {
    final NavigableMap<Integer, TriState> build = new TreeMap<>();

    final NavigableMap<Integer, TriState> remove = new TreeMap<>();
    final Map<Integer, TriState> unseal = new TreeMap<>();
    final Set<Integer> expire = new TreeSet<>();
    final Map<ErrorCode, TriState> failures = new EnumMap<>(ErrorCode.class);

    /** The days whose only copy the user has agreed to remove. */
    final Set<Integer> confirmed = new TreeSet<>();

    /** The days whose source may be deleted if the command reports no failure. */
    final Set<Integer> safeToDelete = new TreeSet<>();

    /** Whether the command brings the whole cube up to date. */
    boolean syncs;

    boolean seals;

    /** Whether the command reads whole days, even those that have only gained files. */
    boolean rebuilds;

    /** The frozen days whose late rows the command must report. */
    final Set<Integer> ignored = new TreeSet<>();

    private final ExpectedCube cube;
    private final CubeSpec spec;
    private final DamageInjector damage;
    private final List<ExpectedCube> others;

    ExpectedChanges(ExpectedCube cube, List<ExpectedCube> cubes, DamageInjector damage) {
        this.cube = cube;
        this.damage = damage;
        spec = cube.spec();
        others = cubes.stream().filter(other -> other != cube).toList();
    }

    /** Expects a sync that may remove those of the given days that have vanished. */
    ExpectedChanges sync(Set<Integer> deletable) {
        Map<Integer, TriState> kept = new HashMap<>();
        for (NavigableSet<Integer> segment : cube.segments()) {
            boolean protects = !spec.expireSealed()
                    && (cube.isOlderThan(segment.first(), spec.sealAfter())
                            || !Collections.disjoint(segment, cube.sealed()));
            TriState expires = TriState.of(cube.isOlderThan(segment.last(), spec.retention()) && !protects)
                    .and(mayExpire(segment.first()));
            expectRemoval(segment, expires);
            segment.forEach(day -> kept.put(day, expires.not()));
        }
        for (int day : span()) {
            boolean sealing = cube.isOlderThan(day, spec.sealAfter());
            TriState leftOut = kept.getOrDefault(day, TriState.NO)
                    .not()
                    .and(TriState.of(!sealing || spec.expireSealed()))
                    .and(cube.isExpired(day))
                    .and(mayExpire(day));
            if (leftOut == TriState.MAYBE) {
                cube.expire(Set.of(day), TriState.MAYBE);
            }
            if (leftOut.isCertain()) {
                expire.addAll(Days.where(cube.days(), other -> other == day));
                continue;
            }
            boolean expiring = cube.isOlderThan(day, spec.retention());
            TriState vanished = cube.hasVanished(day);
            TriState held = deletable.contains(day)
                    ? vanished.and(TriState.of(false, sealing || cube.sealed().contains(day)))
                    : vanished;
            if (deletable.contains(day) && !cube.isFrozen(day).isCertain()) {
                confirmed.add(day);
            }
            expectRefresh(day, isOutOfDate(day).and(held.not()).and(leftOut.not()));
            expectFailure(ErrorCode.SOURCE_VANISHED, held.and(TriState.of(!sealing && !expiring, true)));
            if (cube.isFrozen(day).isCertain()) {
                expectLateRowsReport(day, leftOut);
            }
            if (sealing) {
                // Nothing is sealed while a joined table may be in the middle of an export.
                expectSeal(
                        day,
                        leftOut.or(cube.isFrozen(day))
                                .or(TriState.of(false, cube.joinsEmptyTable()))
                                .not());
            }
        }
        syncs = true;
        return this;
    }

    ExpectedChanges build(int from, int to, boolean allowDeletes) {
        rebuilds = true;
        Set<Integer> days = cube.days().subSet(from, to);
        expectFailure(ErrorCode.SOURCE_MISSING, TriState.of(days.isEmpty()));
        for (int day : days) {
            TriState held = allowDeletes ? TriState.NO : cube.hasVanished(day);
            if (allowDeletes && !cube.isFrozen(day).isCertain()) {
                confirmed.add(day);
            }
            expectFailure(ErrorCode.SOURCE_VANISHED, held);
            expectRefresh(day, held.not());
        }
        return repair();
    }

    /** The bounds must be edges of segments. */
    ExpectedChanges merge(int from, int to) {
        expectFailure(
                ErrorCode.CONFLICT,
                TriState.of(cube.days().subSet(from, to).stream().anyMatch(day -> !cube.isCovered(day))));
        return repair();
    }

    ExpectedChanges drop(int from, int to, boolean force) {
        if (force) {
            expectRemoval(Days.between(from, to), TriState.YES);
        } else if (!cube.sealed().subSet(from, to).isEmpty()) {
            expectFailure(ErrorCode.SEALED, TriState.YES);
        } else {
            TriState vanished =
                    Days.between(from, to).stream().map(cube::hasVanished).reduce(TriState.NO, TriState::or);
            expectFailure(ErrorCode.SOURCE_VANISHED, vanished);
            cube.built().subSet(from, to).forEach(day -> remove.put(day, vanished.not()));
        }
        return this;
    }

    ExpectedChanges seal(int before) {
        for (int day : Days.between(0, before)) {
            // What the next sync would expire need not be built first.
            TriState due = TriState.of(
                    !spec.expireSealed()
                            || cube.isCovered(day)
                            || !cube.isExpired(day).isPossible(),
                    true);
            expectRefresh(day, isOutOfDate(day).and(cube.hasVanished(day).not()).and(due));
            expectSeal(day, due);
        }
        return repair();
    }

    ExpectedChanges unseal(int from, int to) {
        Days.between(from, to).forEach(day -> unseal.put(day, TriState.YES));
        return this;
    }

    /** A command that finds damage may build the affected days again. */
    ExpectedChanges repair() {
        for (int day : damage.affectedDays(cube)) {
            expectRefresh(day, cube.hasVanished(day).not().and(TriState.MAYBE));
        }
        return this;
    }

    private NavigableSet<Integer> span() {
        return Days.between(
                Days.UNDATED, cube.days().isEmpty() ? 0 : cube.days().last() + 1);
    }

    private TriState isOutOfDate(int day) {
        return cube.isStale(day)
                .or(cube.lacks(day, spec.features()))
                .or(TriState.of(false, damage.affectedDays(cube).contains(day)));
    }

    /** Expects the day to be built or removed so that it matches the source, unless it is frozen. */
    private void expectRefresh(int day, TriState wanted) {
        TriState due = wanted.and(cube.isFrozen(day).not());
        if (isGuarded(day)) {
            due = due.and(TriState.MAYBE);
            expectFailure(ErrorCode.SEALED, due);
        }
        if (cube.joinsEmptyTable()) {
            due = due.and(TriState.MAYBE);
            expectFailure(ErrorCode.SOURCE_VANISHED, TriState.MAYBE);
        }
        if (cube.inputs(day).exist()) {
            build.merge(day, due, TriState::or);
        } else if (cube.days().contains(day)) {
            remove.merge(day, due, TriState::or);
        }
    }

    /**
     * A seal may be refused only for rows that cannot be built. {@link CommandRunner} checks afterwards that the sealed
     * days are safe to delete.
     */
    private void expectSeal(int day, TriState due) {
        cube.recordSealRequest(day);
        seals = true;
        build.merge(Days.UNDATED, TriState.MAYBE, TriState::or);
        if (due.isCertain() && cube.days().contains(day) && !remove.containsKey(day)) {
            safeToDelete.add(day);
        }
        boolean stuck = cube.isFrozen(day).or(cube.hasVanished(day)).isPossible()
                && isOutOfDate(day).isPossible()
                && cube.inputs(day).exist();
        boolean undatedStuck = cube.hasVanished(Days.UNDATED).isPossible();
        if (stuck || undatedStuck || cube.joinsEmptyTable()) {
            expectFailure(ErrorCode.CONFLICT, TriState.MAYBE);
            expectFailure(ErrorCode.SOURCE_VANISHED, TriState.MAYBE);
        }
        if (isGuarded(day) || isGuarded(Days.UNDATED)) {
            expectFailure(ErrorCode.SEALED, TriState.MAYBE);
        }
    }

    /** Whether another cube may hold rows of the day that the source has lost. */
    private boolean isGuarded(int day) {
        return others.stream().anyMatch(other -> other.isFrozen(day).isPossible());
    }

    private TriState mayExpire(int day) {
        return TriState.of(spec.expireSealed() || !cube.mayBeSealed(day), true);
    }

    private void expectLateRowsReport(int day, TriState leftOut) {
        if (!leftOut.isPossible()
                && !cube.builtFrom(day).orders().containsAll(cube.inputs(day).orders())) {
            ignored.add(day);
        }
    }

    private void expectRemoval(Set<Integer> days, TriState certainty) {
        for (int day : certainty.isPossible() ? days : Set.<Integer>of()) {
            confirmed.add(day);
            unseal.put(day, certainty);
            build.merge(Days.UNDATED, TriState.MAYBE, TriState::or);
            if (cube.built().contains(day)) {
                remove.put(day, certainty);
            }
        }
    }

    private void expectFailure(ErrorCode code, TriState certainty) {
        failures.merge(code, certainty, TriState::or);
    }
}
