package dev.galena.simulation;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The reference model of one cube: what it should hold, and whether each day is stale, frozen or vanished. It shares no
 * logic with Galena.
 */
final class ExpectedCube {
    private final String name;
    private final OrdersTable table;
    private final SimulatedSource source;
    private final RowTracker rowTracker;
    private CubeSpec spec;
    private NavigableMap<Integer, Built> built = new TreeMap<>();
    private final ExpectedUndatedRows undated;
    private int sealBound;
    private NavigableSet<Integer> sealed = new TreeSet<>();
    private Map<Integer, TriState> expired = new TreeMap<>();
    private List<NavigableSet<Integer>> segments = List.of();

    /**
     * A built day.
     *
     * @param features the features that it was built with
     * @param kept the features that it must still have. One that left the model may have been dropped, unless the day
     *     was frozen.
     * @param missing the rows that the source had lost by then
     */
    private record Built(DayInputs inputs, Set<CubeFeature> features, Set<CubeFeature> kept, Set<Order> missing) {
        TriState lacks(Set<CubeFeature> wanted) {
            return TriState.of(!features.containsAll(wanted), !kept.containsAll(wanted));
        }
    }

    ExpectedCube(String name, OrdersTable table, CubeSpec spec, SimulatedSource source, RowTracker rowTracker) {
        this.name = name;
        this.table = table;
        this.spec = spec;
        this.source = source;
        this.rowTracker = rowTracker;
        undated = new ExpectedUndatedRows(this, rowTracker);
    }

    /** Returns an action that resets this object to its present state, for when the warehouse is restored. */
    Runnable backUp() {
        NavigableMap<Integer, Built> oldBuilt = new TreeMap<>(built);
        Map<Integer, TriState> oldExpired = new TreeMap<>(expired);
        Runnable oldUndated = undated.backUp();
        NavigableSet<Integer> oldSealed = sealed;
        List<NavigableSet<Integer>> oldSegments = segments;
        return () -> {
            built = new TreeMap<>(oldBuilt);
            expired = new TreeMap<>(oldExpired);
            oldUndated.run();
            sealed = oldSealed;
            segments = oldSegments;
            markExpiryUncertain(day -> true);
        };
    }

    String name() {
        return name;
    }

    OrdersTable table() {
        return table;
    }

    ExpectedUndatedRows undated() {
        return undated;
    }

    SimulatedSource source() {
        return source;
    }

    CubeSpec spec() {
        return spec;
    }

    void changeSpec(CubeSpec changed) {
        if (changed.retention() == 0 || changed.retention() > spec.retention()) {
            // Expired days are built again by the next update, unless the retention is shortened again before it.
            markExpiryUncertain(day -> true);
        }
        spec = changed;
    }

    NavigableSet<Integer> built() {
        return new TreeSet<>(built.keySet());
    }

    NavigableSet<Integer> sealed() {
        return sealed;
    }

    List<NavigableSet<Integer>> segments() {
        return segments;
    }

    boolean isCovered(int day) {
        return segments.stream().anyMatch(segment -> segment.contains(day));
    }

    /** The days with rows in the source or in the cube. */
    NavigableSet<Integer> days() {
        NavigableSet<Integer> days = source.days(table);
        days.addAll(built.keySet());
        if (!undated.orders().isEmpty()) {
            days.add(Days.UNDATED);
        }
        return days;
    }

    DayInputs inputs(int day) {
        return source.inputs(table, day);
    }

    /** What a day was last built from. */
    DayInputs builtFrom(int day) {
        return built.containsKey(day) ? built.get(day).inputs() : DayInputs.NONE;
    }

    void build(int day) {
        built.put(day, new Built(inputs(day), spec.features(), spec.features(), rowTracker.missing(day)));
    }

    /** Whether a day was built without rows that had gone by then, and that another cube has sealed. */
    boolean wasBuiltPartial(int day, List<ExpectedCube> cubes) {
        return cubes.stream()
                .filter(other -> other != this)
                .flatMap(other -> other.sealedOnlyCopies(day).stream())
                .anyMatch(order -> source.includes(table, order)
                        && built.get(day).missing().contains(order));
    }

    void remove(Set<Integer> days) {
        built.keySet().removeAll(days);
    }

    void setSegments(List<NavigableSet<Integer>> listed, NavigableSet<Integer> sealedDays) {
        segments = listed;
        sealed = sealedDays;
    }

    /** Notes that an update may drop the features that have left the model, on every day that is not frozen. */
    void allowDroppedFeatures() {
        built.replaceAll((day, was) -> isFrozen(day).isCertain()
                ? was
                : new Built(
                        was.inputs(),
                        was.features(),
                        was.kept().stream().filter(spec.features()::contains).collect(Collectors.toSet()),
                        was.missing()));
        undated.beforeCommand();
    }

    /** Notes that a seal was requested for a day. */
    void recordSealRequest(int day) {
        sealBound = Math.max(sealBound, day + 1);
    }

    /** Whether a seal may have covered a day, so that it is built and sealed whenever its rows arrive. */
    boolean mayBeSealed(int day) {
        return day != Days.UNDATED && day < sealBound;
    }

    boolean isOlderThan(int day, int age) {
        return age > 0 && day != Days.UNDATED && !days().isEmpty() && day <= days().last() - age;
    }

    /** Whether retention leaves out a day that has no segment, by its age or because it did so before. */
    TriState isExpired(int day) {
        return TriState.of(isOlderThan(day, spec.retention())).or(expired.getOrDefault(day, TriState.NO));
    }

    void expire(Set<Integer> days, TriState certainty) {
        days.forEach(day -> expired.merge(day, certainty, TriState::or));
    }

    void markExpiryUncertain(IntPredicate among) {
        expired.replaceAll((day, certainty) -> among.test(day) ? TriState.MAYBE : certainty);
    }

    boolean holds(Order order) {
        return builtFrom(order.day()).orders().contains(order)
                || undated.holds(order).isPossible();
    }

    /** Whether the cube must keep a row that it holds and that the source has lost. */
    boolean mustKeep(Order order) {
        return (order.day() == Days.UNDATED
                        ? undated.isFrozen(order).or(undated.hasVanished(order))
                        : isFrozen(order.day()).or(hasVanished(order.day())))
                .isCertain();
    }

    /** A day's rows that are sealed and gone from the source, so that an answer without them is partial. */
    Set<Order> sealedOnlyCopies(int day) {
        return builtFrom(day).orders().stream()
                .filter(order -> rowTracker.isMissing(order) && isFrozen(day).isCertain())
                .collect(Collectors.toSet());
    }

    /** Whether a sealed day has lost a file, some of its rows in a file, or its snapshot. */
    TriState isFrozen(int day) {
        if (day == Days.UNDATED) {
            return undated.hasFrozenRows().and(TriState.MAYBE);
        }
        Built was = built.get(day);
        if (was == null || !sealed.contains(day)) {
            return TriState.NO;
        }
        TriState frozen = lostFile(was.inputs(), day).or(lostSnapshot(was, day));
        DayInputs now = inputs(day);
        for (String file :
                Days.common(was.inputs().files().keySet(), now.files().keySet())) {
            boolean shorter = now.files().get(file).size()
                    < was.inputs().files().get(file).size();
            boolean fewer = now.only(file::equals).rows().size()
                    < was.inputs().only(file::equals).rows().size();
            frozen = frozen.or(TriState.of(shorter && fewer, shorter));
        }
        return frozen;
    }

    /** Whether a day that is not frozen has lost so much of its source that only a confirmation may change it. */
    TriState hasVanished(int day) {
        if (day == Days.UNDATED) {
            return undated.hasVanished();
        }
        Built was = built.get(day);
        if (was == null) {
            return TriState.NO;
        }
        TriState lostSnapshot =
                lostSnapshot(was, day).and(TriState.of(inputs(day).exist()));
        return lostJoinedTable(was)
                .or(lostRows(was.inputs(), day))
                .or(lostSnapshot)
                .and(isFrozen(day).not());
    }

    /**
     * Whether a day has lost a file. A file is not lost while its name or its content remains. If its rows are now in
     * other files, Galena may decide either way.
     */
    private TriState lostFile(DayInputs was, int day) {
        DayInputs now = inputs(day);
        TriState lost = TriState.NO;
        for (Map.Entry<String, Set<Order>> file : was.files().entrySet()) {
            boolean named = now.files().containsKey(file.getKey());
            boolean deleted = file.getValue().stream()
                    .anyMatch(order ->
                            rowTracker.isDeleted(order) && was.orders().contains(order) && rowTracker.isMissing(order));
            lost = lost.or(TriState.of(
                    !named && deleted, deleted || (!named && !now.files().containsValue(file.getValue()))));
        }
        return lost;
    }

    /** Whether a day lost files and gained none, or lost a file and more than half of its rows. */
    private TriState lostRows(DayInputs was, int day) {
        DayInputs now = inputs(day);
        if (now.uncorrected().containsAll(was.uncorrected())) {
            return TriState.NO;
        }
        TriState gainedNone = TriState.of(
                was.rowsByFile().containsAll(now.rowsByFile()),
                now.files().entrySet().stream()
                        .allMatch(file -> was.files().containsKey(file.getKey())
                                || was.files().containsValue(file.getValue())));
        boolean halved = now.rows().size() * 2 < was.rows().size();
        boolean halvedInFiles = now.uncorrected().size() * 2 < was.uncorrected().size();
        return lostFile(was, day).and(gainedNone.or(TriState.of(halved && halvedInFiles, halved || halvedInFiles)));
    }

    private TriState lostSnapshot(Built was, int day) {
        return uses(was, CubeFeature.CITY).and(TriState.of(was.inputs().snapshot() && !source.hasSnapshot(day)));
    }

    /**
     * Whether a joined table has become empty. That certainly counts only if one of the day's rows had a match in it.
     */
    private TriState lostJoinedTable(Built was) {
        return source.emptyJoins().stream()
                .map(join -> uses(was, join)
                        .and(TriState.of(
                                was.inputs().rows().values().stream()
                                        .anyMatch(row -> row.joined().containsKey(join)),
                                !was.inputs().emptyJoins().contains(join))))
                .reduce(TriState.NO, TriState::or);
    }

    private TriState uses(Built was, CubeFeature join) {
        return TriState.of(spec.features().contains(join))
                .and(was.lacks(Set.of(join)).not());
    }

    boolean joinsEmptyTable() {
        return source.emptyJoins().stream().anyMatch(spec.features()::contains);
    }

    /** Whether a day's fact rows, or the values that they join, differ from what the cube has. */
    TriState isStale(int day) {
        if (day == Days.UNDATED) {
            return undated.isStale();
        }
        DayInputs now = inputs(day);
        if (!built.containsKey(day)) {
            return TriState.of(now.exist());
        }
        DayInputs was = builtFrom(day);
        // Rows that corrections hide may count as a change, and so may other files with the same rows.
        TriState differs = TriState.of(
                !now.exist() || !was.orders().equals(now.orders()),
                !was.uncorrected().equals(now.uncorrected())
                        || ((source.isPartitioned() || sealed.contains(day))
                                && !was.rowsByFile().equals(now.rowsByFile())));
        for (CubeFeature join : CubeFeature.STORED_JOINS) {
            differs = differs.or(uses(built.get(day), join).and(TriState.of(joinedValuesDiffer(was, now, join))));
        }
        return differs.or(hasVanished(day));
    }

    /** Whether a built day has only gained files, so that nothing but their rows need be read. */
    TriState isAppended(int day) {
        Built was = built.get(day);
        DayInputs now = inputs(day);
        if (was == null
                || !now.orders().containsAll(was.inputs().orders())
                || now.orders().equals(was.inputs().orders())) {
            return TriState.NO;
        }
        Set<Order> gained = now.rowsByFile().stream()
                .filter(file -> !was.inputs().rowsByFile().contains(file))
                .flatMap(Set::stream)
                .collect(Collectors.toSet());
        // Galena may rebuild a day whose files were also compacted, whose new rows are corrected, or whose layers have
        // other columns than the model.
        TriState appended = TriState.of(
                now.rowsByFile().containsAll(was.inputs().rowsByFile())
                        && now.orders().containsAll(gained)
                        && now.rows().size() == was.inputs().rows().size() + gained.size()
                        && was.features().equals(spec.features())
                        && was.kept().equals(spec.features()),
                was.features().containsAll(spec.features()));
        for (CubeFeature join : CubeFeature.STORED_JOINS) {
            appended = appended.and(uses(was, join)
                    .and(TriState.of(joinedValuesDiffer(was.inputs(), now, join)))
                    .not());
        }
        return appended.and(hasVanished(day).not()).and(isFrozen(day).not());
    }

    static boolean joinedValuesDiffer(DayInputs was, DayInputs now, CubeFeature join) {
        return Days.common(was.orders(), now.orders()).stream()
                .anyMatch(order -> !Objects.equals(
                        was.rows().get(order).joined().get(join),
                        now.rows().get(order).joined().get(join)));
    }

    /** Whether a built day lacks any of these features. */
    TriState lacks(int day, Set<CubeFeature> features) {
        return built.containsKey(day) ? built.get(day).lacks(features) : TriState.NO;
    }

    /**
     * The rows that a day has in fact files, and the undated rows of those files. Once the day is sealed, the cube must
     * hold them all.
     */
    Set<Order> rowsInFiles(int day) {
        Set<String> files = inputs(day).files().keySet();
        return Stream.of(inputs(day), inputs(Days.UNDATED))
                .flatMap(inputs -> inputs.only(files::contains).orders().stream())
                .collect(Collectors.toSet());
    }
}
