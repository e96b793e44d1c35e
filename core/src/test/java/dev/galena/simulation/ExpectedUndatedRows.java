package dev.galena.simulation;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The reference model of a cube's undated rows. It tracks each row separately: those of a deleted sealed file stay
 * while the others follow the source, and the cube's history does not say which of them a build read.
 */
final class ExpectedUndatedRows {
    private final ExpectedCube cube;
    private final RowTracker rowTracker;
    private Map<Order, Stored> stored = new HashMap<>();
    private Map<Order, UndatedFile> recordedFiles = new HashMap<>();
    private Set<Order> possiblyStoredTwice = new HashSet<>();
    private List<Object> stateAtLastSync = List.of();

    /**
     * A row that the cube may hold.
     *
     * @param versions the joined values that it may have been built with
     * @param features the features that it is sure to have
     * @param sealed whether a command has succeeded while the row was in a sealed file
     * @param frozenWithLostRow whether it was built together with a row whose file was deleted before such a command,
     *     so that both may be frozen
     */
    private record Stored(
            TriState held,
            Set<JoinedOrder> versions,
            Set<CubeFeature> features,
            boolean sealed,
            boolean frozenWithLostRow) {
        Stored withHeld(TriState certainty) {
            return new Stored(certainty, versions, features, sealed, frozenWithLostRow);
        }
    }

    ExpectedUndatedRows(ExpectedCube cube, RowTracker rowTracker) {
        this.cube = cube;
        this.rowTracker = rowTracker;
    }

    Runnable backUp() {
        Map<Order, Stored> old = Map.copyOf(stored);
        Map<Order, UndatedFile> oldFiles = Map.copyOf(recordedFiles);
        Set<Order> oldTwice = Set.copyOf(possiblyStoredTwice);
        return () -> {
            recordedFiles = new HashMap<>(oldFiles);
            possiblyStoredTwice = new HashSet<>(oldTwice);
            stored = new HashMap<>(old);
            stateAtLastSync = List.of();
        };
    }

    Set<Order> orders() {
        return stored.keySet();
    }

    TriState holds(Order order) {
        return stored.containsKey(order) ? stored.get(order).held() : TriState.NO;
    }

    Set<JoinedOrder> versions(Order order) {
        return stored.containsKey(order) ? stored.get(order).versions() : Set.of();
    }

    boolean hasFeatures(Order order, Set<CubeFeature> features) {
        return stored.containsKey(order) && stored.get(order).features().containsAll(features);
    }

    private DayInputs inputs() {
        return cube.inputs(Days.UNDATED);
    }

    /** A row is frozen if its file was deleted and all that file's days are sealed. It may be if any is frozen. */
    TriState isFrozen(Order order) {
        List<Order> dated = rowTracker.datedRowsInSameFile(order);
        boolean certain = rowTracker.isDeleted(order)
                && rowTracker.isMissing(order)
                && holds(order).isCertain()
                && !dated.isEmpty()
                && dated.stream()
                        .allMatch(other -> cube.isFrozen(other.day()).isCertain()
                                && cube.builtFrom(other.day()).orders().contains(other));
        return TriState.of(certain, sharedFileWithFrozenDay(order) || isFrozenWithLostRow(order));
    }

    /** Undated rows that are compacted with those of a frozen day cannot be told from them, and count as late ones. */
    boolean mayBeIgnored(Order order) {
        return !holds(order).isCertain()
                || (rowTracker.wasCompacted(order) && !rowTracker.isDeleted(order) && sharedFileWithFrozenDay(order));
    }

    /** A frozen row counts again if it is in a file that has changed so much that it looks like a new one. */
    boolean mayCountTwice(Order order) {
        return isFrozen(order).isPossible() && (possiblyStoredTwice.contains(order) || isInUnrecognizedFile(order));
    }

    private boolean isInUnrecognizedFile(Order order) {
        UndatedFile recorded = recordedFiles.get(order);
        return recorded != null
                && currentFile(order)
                        .filter(file -> !file.isRecognizedAs(
                                recorded, day -> cube.isFrozen(day).isCertain(), this::hasOnlyBuiltRows))
                        .isPresent();
    }

    private boolean hasOnlyBuiltRows(int day) {
        return cube.builtFrom(day).uncorrected().equals(cube.inputs(day).uncorrected());
    }

    private Optional<UndatedFile> currentFile(Order order) {
        return UndatedFile.holding(order, inputs(), rowTracker);
    }

    private boolean sharedFileWithFrozenDay(Order order) {
        return rowTracker.daysEverInSameFile(order).stream()
                .anyMatch(day -> cube.isFrozen(day).isPossible());
    }

    private boolean isFrozenWithLostRow(Order order) {
        Stored row = stored.get(order);
        return row != null && (row.frozenWithLostRow() || (!row.sealed() && lostFileBeforeSeal()));
    }

    private boolean lostFileBeforeSeal() {
        return stored.entrySet().stream()
                .anyMatch(row -> !row.getValue().sealed()
                        && !inputs().uncorrected().contains(row.getKey())
                        && sharedFileWithFrozenDay(row.getKey()));
    }

    TriState hasFrozenRows() {
        return stored.keySet().stream().map(this::isFrozen).reduce(TriState.NO, TriState::or);
    }

    /** A deleted row has vanished if the days of its file have, and no other undated row has changed. */
    TriState hasVanished(Order order) {
        if (!rowTracker.isDeleted(order)) {
            return TriState.of(
                    false,
                    !inputs().orders().contains(order)
                            || !cube.source().emptyJoins().isEmpty());
        }
        List<Order> dated = rowTracker.datedRowsInSameFile(order);
        boolean certain = holds(order).isCertain()
                && rowTracker.isMissing(order)
                && !isFrozen(order).isPossible()
                && dated.stream()
                        .allMatch(other -> cube.hasVanished(other.day()).isCertain())
                && inputs().uncorrected().stream()
                        .allMatch(other -> holds(other).isCertain())
                && stored.keySet().stream()
                        .allMatch(other ->
                                rowTracker.isDeleted(other) || inputs().orders().contains(other));
        return TriState.of(certain, !isFrozen(order).isCertain());
    }

    TriState hasVanished() {
        TriState vanished = stored.keySet().stream().map(this::hasVanished).reduce(TriState.NO, TriState::or);
        return vanished.and(TriState.MAYBE);
    }

    /** Whether it is behind the source, in a row that is not frozen. */
    TriState isStale() {
        boolean behind = inputs().rows().values().stream()
                .anyMatch(row -> !isFrozen(row.order()).isPossible()
                        && versions(row.order()).stream().noneMatch(old -> sameJoinedValues(old, row)));
        return TriState.of(behind, !stateAtLastSync.equals(currentState()) && (inputs().exist() || !stored.isEmpty()));
    }

    private boolean sameJoinedValues(JoinedOrder old, JoinedOrder now) {
        return Days.common(cube.spec().features(), stored.get(old.order()).features()).stream()
                .allMatch(join ->
                        Objects.equals(old.joined().get(join), now.joined().get(join)));
    }

    /**
     * Everything that can make a sync build undated rows. With seals, that includes the days that share their files.
     */
    private List<Object> currentState() {
        return List.of(
                inputs(),
                cube.spec().features(),
                cube.sealed(),
                cube.sealed().isEmpty()
                        ? List.of()
                        : cube.days().stream().map(cube::inputs).toList());
    }

    /** Notes that the next command may drop features from rows that are not frozen. */
    void beforeCommand() {
        possiblyStoredTwice =
                stored.keySet().stream().filter(this::mayCountTwice).collect(Collectors.toSet());
        Map<Order, Stored> next = new HashMap<>();
        stored.forEach((order, row) -> next.put(
                order,
                new Stored(
                        row.held(),
                        row.versions(),
                        isFrozen(order).isCertain()
                                ? row.features()
                                : Set.copyOf(
                                        Days.common(row.features(), cube.spec().features())),
                        row.sealed(),
                        isFrozenWithLostRow(order))));
        stored = next;
    }

    /**
     * Records a command that built or removed undated rows.
     *
     * @param complete whether it has left none stale
     * @param agreed whether rows that have vanished may go
     */
    void rebuild(boolean complete, boolean confirmed) {
        Map<Order, Stored> next = new HashMap<>();
        stored.forEach((order, row) -> {
            if (isFrozen(order).isCertain() || (!confirmed && hasVanished(order).isCertain())) {
                next.put(order, row);
            } else if (!complete || isFrozen(order).isPossible()) {
                next.put(order, row.withHeld(TriState.MAYBE));
            }
        });
        Set<CubeFeature> features = cube.spec().features();
        inputs().rows().forEach((order, row) -> {
            Stored old = stored.get(order);
            boolean sealed = old != null && old.sealed();
            if (complete && !isFrozen(order).isPossible()) {
                next.put(order, new Stored(TriState.YES, Set.of(row), features, sealed, false));
            } else if (old == null) {
                next.put(order, new Stored(TriState.MAYBE, Set.of(row), features, false, false));
            } else {
                Set<JoinedOrder> versions = new HashSet<>(old.versions());
                versions.add(row);
                next.put(order, new Stored(old.held(), versions, old.features(), sealed, old.frozenWithLostRow()));
            }
        });
        stored = next;
        recordedFiles.keySet().retainAll(stored.keySet());
        stored.keySet().forEach(order -> currentFile(order).ifPresent(file -> recordedFiles.putIfAbsent(order, file)));
    }

    /** Records a sync or a seal that succeeded. */
    void recordSuccess(boolean synced) {
        List<Order> pinned =
                stored.keySet().stream().filter(this::isFrozenWithLostRow).toList();
        stored.replaceAll((order, row) -> {
            List<Order> dated = rowTracker.datedRowsInSameFile(order);
            boolean sealed = inputs().orders().contains(order)
                    && !dated.isEmpty()
                    && dated.stream().allMatch(other -> cube.sealed().contains(other.day()));
            // This seal may itself have frozen the row, together with a row whose file was already deleted.
            return sealed ? new Stored(row.held(), row.versions(), row.features(), true, pinned.contains(order)) : row;
        });
        if (synced) {
            stored.keySet().forEach(order -> currentFile(order).ifPresent(file -> recordedFiles.put(order, file)));
        }
        stateAtLastSync = synced && !hasVanished().isPossible() ? currentState() : List.of();
    }

    void markPossiblyStale() {
        stateAtLastSync = List.of();
    }

    /** Records that the cube certainly holds these rows, because a seal covered them. */
    void markHeld(Set<Order> orders) {
        orders.forEach(order -> stored.computeIfPresent(order, (key, row) -> row.withHeld(TriState.YES)));
    }

    /** Records that the rows which shared a file with these removed days may have been removed too. */
    void markPossiblyRemoved(Set<Integer> days) {
        stored.replaceAll((order, row) ->
                Days.common(rowTracker.daysEverInSameFile(order), days).isEmpty() ? row : row.withHeld(TriState.MAYBE));
    }
}
