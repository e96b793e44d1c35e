package dev.galena.segment;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.catalog.Layer;
import dev.galena.catalog.Segment;
import dev.galena.catalog.SegmentPart;
import dev.galena.catalog.StoredFile;
import dev.galena.catalog.Warehouse;
import dev.galena.cluster.ClusterAccess;
import dev.galena.cluster.TaskResult;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.segment.SourceAggregator.Lifetime;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodFailureException;
import dev.galena.source.PeriodFingerprint;
import dev.galena.sql.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Writes the files of planned segments. It commits nothing. One instance serves one update of one cube. */
public final class SegmentWriter {
    /** Bounds the memory that joined rows and sketches take. Only Spark splits a period. */
    static final long MAX_SCAN_ROWS = 8_000_000;

    /**
     * Spark builds about this many periods, or tasks, before anything is committed. That bounds the work that a crash
     * loses.
     */
    private static final int PERIODS_AHEAD = 128;

    private static final int TASKS_AHEAD = 256;
    /** Small periods are spread over about this many tasks, so that executors share them. */
    private static final int TASKS_WANTED = 16;

    private final BuildContext buildContext;
    private final BatchAggregator onSpark;
    private final CubeStatus status;
    private final DictionaryWriter dictionaryWriter;
    private final LayerDeriver layerDeriver;
    private final LayerPacker layerPacker;
    private final PeriodSet appended;
    private final List<Layer> scannedLayers = new ArrayList<>();
    private final Map<Integer, BuiltPeriod> builtPeriods = new HashMap<>();
    private final List<SegmentPlan> plans;
    private final IdentityHashMap<SegmentPlan, Supplier<List<Segment>>> writtenAhead = new IdentityHashMap<>();
    private PeriodSet unread;

    /**
     * Takes all the plans at once, so that a file with periods of several plans is read only once.
     *
     * @param onSpark used if the cube is built on Spark
     */
    public SegmentWriter(BuildContext buildContext, List<SegmentPlan> plans, BatchAggregator onSpark) {
        this.buildContext = buildContext;
        this.onSpark = onSpark;
        this.plans = plans;
        status = buildContext.status();
        dictionaryWriter = new DictionaryWriter(buildContext);
        layerDeriver = new LayerDeriver(buildContext);
        layerPacker = new LayerPacker(buildContext, layerDeriver);
        appended = PeriodSet.unionOf(plans.stream().map(SegmentPlan::appended));
        unread = PeriodSet.unionOf(plans.stream().map(SegmentPlan::fromSource));
    }

    /** The dictionaries that the segments written so far need. */
    public Map<String, List<StoredFile>> dictionaries() {
        return dictionaryWriter.files();
    }

    /** Writes the segments of one plan. Call it for the plans in their order. */
    public List<Segment> write(SegmentPlan plan) {
        Optional<ClusterAccess> spark = buildContext.spark();
        if (spark.isPresent()) {
            if (!writtenAhead.containsKey(plan)) {
                writeAhead(spark.get(), window(plan));
            }
            return Objects.requireNonNull(writtenAhead.remove(plan)).get();
        }
        plan.renumbered().forEach(dictionaryWriter::reset);
        for (SourceAggregator scan : scans(plan, MAX_SCAN_ROWS)) {
            try {
                addResult(scan.run(dictionaryWriter));
            } catch (PeriodFailureException failure) {
                throw bisect(failure);
            }
        }
        return assemble(plan);
    }

    /** A plan, and those after it that Spark works on at the same time. */
    private List<SegmentPlan> window(SegmentPlan first) {
        List<SegmentPlan> window = new ArrayList<>();
        long periods = 0;
        long rows = 0;
        for (SegmentPlan plan :
                plans.stream().dropWhile(other -> !other.equals(first)).toList()) {
            if (!window.isEmpty()
                    && (periods >= PERIODS_AHEAD
                            || rows >= TASKS_AHEAD * rowsPerTask()
                            || !plan.renumbered().isEmpty())) {
                break;
            }
            window.add(plan);
            periods += Math.max(1, plan.fromSource().size());
            rows += rowsOf(plan.fromSource());
        }
        return window;
    }

    /**
     * Builds several plans at once. A failure is thrown only when its plan is asked for, so that the earlier plans are
     * committed.
     */
    private void writeAhead(ClusterAccess spark, List<SegmentPlan> window) {
        window.get(0).renumbered().forEach(dictionaryWriter::reset);
        long rows = window.stream().mapToLong(plan -> rowsOf(plan.fromSource())).sum();
        long rowsInScan = Math.min(rowsPerTask(), Math.max(rowsPerTask() / 4, rows / TASKS_WANTED));
        BatchAggregator.Results results = onSpark.run(
                buildContext,
                dictionaryWriter,
                window.stream()
                        .flatMap(plan -> scans(plan, rowsInScan).stream())
                        .toList());
        results.layers().forEach(this::addResult);
        List<SegmentPlan> succeeded = new ArrayList<>();
        for (SegmentPlan plan : window) {
            Optional<PeriodFailureException> failure = results.failures().stream()
                    .filter(fault -> fault.periods().overlaps(plan.fromSource()))
                    .findFirst();
            if (failure.isPresent()) {
                writtenAhead.put(plan, () -> {
                    throw bisect(failure.get());
                });
                break;
            }
            succeeded.add(plan);
        }
        buildContext.report(Progress.Phase.WRITING, "");
        List<Supplier<List<Segment>>> work = succeeded.stream()
                .<Supplier<List<Segment>>>map(plan -> () -> assemble(plan))
                .toList();
        Iterator<TaskResult<List<Segment>>> segments =
                spark.runConcurrently(work).iterator();
        succeeded.forEach(plan -> writtenAhead.put(plan, segments.next()::get));
    }

    private long rowsPerTask() {
        return buildContext.workspace().model().cluster().rowsPerTask();
    }

    private long rowsOf(PeriodSet periods) {
        return status.rowCount(periods, appended);
    }

    private void addResult(SourceAggregator.Result result) {
        scannedLayers.add(result.layer());
        builtPeriods.putAll(result.periods());
    }

    private List<Segment> assemble(SegmentPlan plan) {
        return plan.shared()
                ? assembleShared(plan)
                : plan.ranges().stream()
                        .flatMap(range -> assemble(plan, range).stream())
                        .toList();
    }

    /** Segments that are all parts of one layer, and have no roll-ups. */
    private List<Segment> assembleShared(SegmentPlan plan) {
        List<SegmentPart> scanned = SegmentPart.restrict(
                scannedLayers.stream()
                        .map(layer -> new SegmentPart(layer, layer.periods()))
                        .toList(),
                plan.fromSource());
        // Each segment repeats the layer's record, which would be long if it listed the gaps between the periods.
        PeriodSet ranges = new PeriodSet(plan.ranges());
        List<SegmentPart> whole = layerPacker.packAll(new LayerPacker.Layers(scanned, List.of())).parts().stream()
                .map(part -> new SegmentPart(part.layer().withPeriods(ranges), part.periods()))
                .toList();
        List<Segment> segments = new ArrayList<>();
        Segment.Axis axis = Segment.Axis.of(status.cube().time());
        for (PeriodRange range : plan.ranges()) {
            SortedMap<Integer, BuiltPeriod> periods = new TreeMap<>();
            plan.fromSource()
                    .intersect(range)
                    .periods()
                    .forEach(period -> periods.put(period, Objects.requireNonNull(builtPeriods.get(period))));
            List<SegmentPart> parts = SegmentPart.restrict(whole, PeriodSet.of(range));
            segments.add(new Segment(Warehouse.newId(), axis, range, parts, List.of(), Optional.empty(), periods));
        }
        return segments;
    }

    /**
     * The scans that a plan still needs. They also take in the periods of later plans that lie wholly in the same
     * files.
     */
    private List<SourceAggregator> scans(SegmentPlan plan, long rowsInScan) {
        PeriodSet needed = plan.fromSource().intersect(unread);
        if (needed.isEmpty()) {
            return List.of();
        }
        Set<String> files = filesOf(needed);
        PeriodSet wanted = needed.union(PeriodSet.of(unread.periods().stream()
                .filter(period -> {
                    Set<String> own = filesOf(PeriodSet.of(PeriodRange.of(period)));
                    return !own.isEmpty() && files.containsAll(own);
                })
                .toList()));
        unread = unread.minus(wanted);
        List<SourceAggregator> scans = new ArrayList<>();
        for (PeriodSet batch : CubeStatus.batches(wanted.minus(appended), this::rowsOf, rowsInScan)) {
            scans.add(new SourceAggregator(buildContext, batch, false, lifetime(plan, batch)));
        }
        for (PeriodSet batch : CubeStatus.batches(wanted.intersect(appended), this::rowsOf, rowsInScan)) {
            boolean lasting = plan.appended().containsAll(batch) && !plan.reshapes();
            scans.add(new SourceAggregator(buildContext, batch, true, lasting ? Lifetime.LASTING : Lifetime.TEMPORARY));
        }
        return scans;
    }

    private static Lifetime lifetime(SegmentPlan plan, PeriodSet batch) {
        if (!batch.equals(plan.rebuilt()) || plan.reshapes()) {
            return Lifetime.TEMPORARY;
        }
        return new PeriodSet(plan.ranges()).size() == 1 && !batch.overlaps(PeriodSet.UNDATED)
                ? Lifetime.YOUNG
                : Lifetime.LASTING;
    }

    /**
     * Narrows the failure from a bad value down to fewer periods, so that the others can be built. It stops if both
     * halves fail.
     */
    private PeriodFailureException bisect(PeriodFailureException failure) {
        List<Integer> periods = failure.periods().periods();
        if (periods.size() == 1 || failure.fault().code() != ErrorCode.INVALID_VALUE) {
            return failure;
        }
        PeriodSet early = PeriodSet.of(periods.subList(0, periods.size() / 2));
        List<PeriodFailureException> failures = new ArrayList<>();
        for (PeriodSet half : List.of(early, failure.periods().minus(early))) {
            try {
                new SourceAggregator(buildContext, half, appended.overlaps(half), Lifetime.TEMPORARY)
                        .run(dictionaryWriter);
            } catch (PeriodFailureException again) {
                failures.add(again);
            }
        }
        return failures.size() == 1 ? bisect(failures.get(0)) : failure;
    }

    private Set<String> filesOf(PeriodSet periods) {
        return status.slices(periods, appended).stream()
                .filter(slice -> !slice.correction())
                .map(PeriodFingerprint.Slice::location)
                .collect(Collectors.toSet());
    }

    private Optional<Segment> assemble(SegmentPlan plan, PeriodRange range) {
        PeriodSet rebuilt = plan.rebuilt().intersect(range);
        PeriodSet extended = plan.appended().intersect(range);
        PeriodSet kept = PeriodSet.of(range).minus(rebuilt).minus(plan.removed());
        List<SegmentPart> parts = new ArrayList<>();
        List<SegmentPart> appends = new ArrayList<>();
        SortedMap<Integer, BuiltPeriod> periods = new TreeMap<>();
        for (Segment old : plan.replaced()) {
            parts.addAll(SegmentPart.restrict(old.parts(), kept));
            appends.addAll(SegmentPart.restrict(old.appends(), kept));
            old.periods().forEach((period, record) -> {
                if (kept.contains(period)) {
                    periods.put(period, record);
                }
            });
        }
        boolean pack = plan.reshapes() || !plan.fromSource().overlaps(range);
        for (Layer layer : scannedLayers) {
            // A layer that also holds periods of other segments is temporary, so its rows are copied.
            SegmentPart scanned = new SegmentPart(layer, layer.periods());
            Optional<SegmentPart> part = scanned.restrictedTo(rebuilt);
            part.ifPresent(parts::add);
            pack |= part.filter(SegmentPart::hidesPeriods).isPresent();
            scanned.restrictedTo(extended)
                    .map(append -> append.hidesPeriods() ? layerDeriver.mergeAppends(List.of(append)) : append)
                    .ifPresent(appends::add);
        }
        if (parts.isEmpty() && !plan.replaced().isEmpty()) {
            return Optional.empty();
        }
        LayerPacker.Layers unpacked = new LayerPacker.Layers(parts, appends);
        LayerPacker.Layers layers = pack ? layerPacker.packAll(unpacked) : layerPacker.packIfDue(unpacked);
        rebuilt.periods().forEach(period -> periods.put(period, Objects.requireNonNull(builtPeriods.get(period))));
        Map<Integer, Map<String, String>> totals = PeriodTotals.of(buildContext, layers.all(), extended);
        for (int period : extended.periods()) {
            periods.put(
                    period,
                    Objects.requireNonNull(periods.get(period))
                            .afterAppend(
                                    Objects.requireNonNull(builtPeriods.get(period)),
                                    totals.getOrDefault(period, Map.of())));
        }
        return Optional.of(new Segment(
                Warehouse.newId(),
                Segment.Axis.of(status.cube().time()),
                range,
                List.copyOf(layers.parts()),
                List.copyOf(layers.appends()),
                periods.size() > 1 ? rollUp(plan, layers.parts()) : Optional.empty(),
                periods));
    }

    /** An append leaves the parts as they are, and so keeps their roll-up. */
    private Optional<Layer> rollUp(SegmentPlan plan, List<SegmentPart> parts) {
        if (parts.stream().anyMatch(layerPacker::isDamaged)) {
            return Optional.empty();
        }
        return plan.replaced().stream()
                .filter(old -> !plan.appended().isEmpty()
                        && old.parts().equals(parts)
                        && status.state().rollUpDamage(old).isEmpty())
                .flatMap(old -> old.rollUp().stream())
                .findFirst()
                .or(() -> Optional.of(layerDeriver.rollUp(parts)));
    }
}
