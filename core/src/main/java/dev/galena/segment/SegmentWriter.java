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
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodFailureException;
import dev.galena.source.PeriodFingerprint;
import dev.galena.sql.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the files of planned segments. It commits nothing. One instance serves one update of one cube. */
public final class SegmentWriter {
    /** Bounds the memory that joined rows and sketches take. Only Spark splits a period. */
    private static final long MAX_SCAN_ROWS = 8_000_000;

    /** A backfill adds a part to a segment. With more parts than this, they are packed again. */
    private static final int MAX_PARTS = 4;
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
        return status.slices(periods).stream()
                .mapToLong(PeriodFingerprint.Slice::rows)
                .sum();
    }

    private void addResult(SourceAggregator.Result result) {
        scannedLayers.add(result.layer());
        builtPeriods.putAll(result.periods());
    }

    private List<Segment> assemble(SegmentPlan plan) {
        return plan.ranges().stream()
                .flatMap(range -> assemble(plan, range).stream())
                .toList();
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
        Set<String> files = filesOf(needed.periods().stream());
        PeriodSet wanted = needed.union(PeriodSet.of(unread.periods().stream()
                .filter(period -> {
                    Set<String> own = filesOf(Stream.of(period));
                    return !own.isEmpty() && files.containsAll(own);
                })
                .toList()));
        List<PeriodSet> batches = status.batches(wanted, rowsInScan);
        boolean lasting = batches.equals(List.of(plan.fromSource())) && !plan.reshapes();
        unread = unread.minus(wanted);
        return batches.stream()
                .map(batch -> new SourceAggregator(buildContext, batch, lasting))
                .toList();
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
                new SourceAggregator(buildContext, half, false).run(dictionaryWriter);
            } catch (PeriodFailureException again) {
                failures.add(again);
            }
        }
        return failures.size() == 1 ? bisect(failures.get(0)) : failure;
    }

    private Set<String> filesOf(Stream<Integer> periods) {
        return periods.flatMap(period -> status.period(period).source().orElseThrow().slices().stream())
                .filter(slice -> !slice.correction())
                .map(PeriodFingerprint.Slice::location)
                .collect(Collectors.toSet());
    }

    private Optional<Segment> assemble(SegmentPlan plan, PeriodRange range) {
        PeriodSet fresh = plan.fromSource().intersect(range);
        PeriodSet kept = PeriodSet.of(range).minus(fresh).minus(plan.removed());
        List<SegmentPart> parts = new ArrayList<>();
        SortedMap<Integer, BuiltPeriod> periods = new TreeMap<>();
        for (Segment old : plan.replaced()) {
            old.parts().forEach(part -> part.restrictedTo(kept).ifPresent(parts::add));
            old.periods().forEach((period, record) -> {
                if (kept.contains(period)) {
                    periods.put(period, record);
                }
            });
        }
        boolean pack = plan.reshapes() || fresh.isEmpty();
        for (Layer layer : scannedLayers) {
            Optional<SegmentPart> part = new SegmentPart(layer, layer.periods()).restrictedTo(fresh);
            part.ifPresent(parts::add);
            // A layer that also holds periods of other segments is temporary, so its rows are copied.
            pack |= part.filter(SegmentPart::hidesPeriods).isPresent();
        }
        fresh.periods().forEach(period -> periods.put(period, Objects.requireNonNull(builtPeriods.get(period))));
        if (parts.isEmpty() && !plan.replaced().isEmpty()) {
            return Optional.empty();
        }
        List<SegmentPart> packed =
                pack || parts.size() > MAX_PARTS || parts.stream().anyMatch(this::needsPacking) ? pack(parts) : parts;
        Optional<Layer> rollUp = periods.size() > 1 && packed.stream().noneMatch(this::isDamaged)
                ? Optional.of(layerDeriver.rollUp(packed))
                : Optional.empty();
        return Optional.of(new Segment(
                Warehouse.newId(), Segment.Axis.of(status.cube().time()), range, List.copyOf(packed), rollUp, periods));
    }

    /**
     * A damaged part is carried over unchanged, so that it blocks no other period and can still be restored from a
     * backup.
     */
    private boolean isDamaged(SegmentPart part) {
        return part.layer()
                .files()
                .anyMatch(file -> status.state().damage().of(file).isPresent());
    }

    private boolean isRewritable(SegmentPart part) {
        return !isDamaged(part) && buildContext.layerCuboids().isRewritable(part, status.irreplaceable());
    }

    private boolean needsPacking(SegmentPart part) {
        return isRewritable(part)
                && (part.periods().size() * 2 < part.layer().periods().size()
                        || !buildContext.layerCuboids().hasCurrentCuboids(part.layer()));
    }

    private List<SegmentPart> pack(List<SegmentPart> parts) {
        List<SegmentPart> result = new ArrayList<>();
        Map<Object, List<SegmentPart>> byKind = new LinkedHashMap<>();
        for (SegmentPart part : parts) {
            if (isRewritable(part)) {
                byKind.computeIfAbsent(layerDeriver.packingKey(part), kind -> new ArrayList<>())
                        .add(part);
            } else {
                result.add(part);
            }
        }
        for (List<SegmentPart> alike : byKind.values()) {
            SegmentPart first = alike.get(0);
            boolean packedAlready = alike.size() == 1
                    && !first.hidesPeriods()
                    && buildContext.layerCuboids().hasCurrentCuboids(first.layer());
            result.add(packedAlready ? first : layerDeriver.pack(alike));
        }
        return result;
    }
}
