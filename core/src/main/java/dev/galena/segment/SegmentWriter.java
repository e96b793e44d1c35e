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
import dev.galena.segment.distributed.DistributedAggregator;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodFailure;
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

/** Writes the files of planned segments. It commits nothing. One instance serves one plan of one cube. */
public final class SegmentWriter {
    /** Bounds the memory that joined rows and sketches take. Only Spark splits a period. */
    private static final long ROWS_IN_A_SCAN = 8_000_000;

    /** A backfill lays a part over the old ones. Past this many they are packed again. */
    private static final int MOST_PARTS = 4;
    /** What Spark takes on before anything is committed, which bounds the work that a crash loses. */
    private static final int PERIODS_AHEAD = 128;

    private static final int TASKS_AHEAD = 256;
    /** Small periods are spread over about so many tasks, so that executors share them. */
    private static final int TASKS_WANTED = 16;

    private final BuildContext buildContext;
    private final CubeStatus status;
    private final DictionaryWriter dictionaryWriter;
    private final LayerDeriver layerDeriver;
    private final List<Layer> scanned = new ArrayList<>();
    private final Map<Integer, BuiltPeriod> records = new HashMap<>();
    private final List<SegmentPlan> plans;
    private final IdentityHashMap<SegmentPlan, Supplier<List<Segment>>> ahead = new IdentityHashMap<>();
    private PeriodSet unread;

    /** The plans tell which periods to take along when a file that holds several is read. */
    public SegmentWriter(BuildContext buildContext, List<SegmentPlan> plans) {
        this.buildContext = buildContext;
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

    /** Takes the plans in their order. */
    public List<Segment> write(SegmentPlan plan) {
        Optional<ClusterAccess> spark = buildContext.spark();
        if (spark.isPresent()) {
            if (!ahead.containsKey(plan)) {
                writeAhead(spark.get(), window(plan));
            }
            return Objects.requireNonNull(ahead.remove(plan)).get();
        }
        plan.renumbered().forEach(dictionaryWriter::forget);
        for (SourceAggregator scan : scans(plan, ROWS_IN_A_SCAN)) {
            try {
                keep(scan.run(dictionaryWriter));
            } catch (PeriodFailure failure) {
                throw narrowed(failure);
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

    /** A plan's failure is kept for its turn, so that the plans before it are committed. */
    private void writeAhead(ClusterAccess spark, List<SegmentPlan> window) {
        window.get(0).renumbered().forEach(dictionaryWriter::forget);
        long rows = window.stream().mapToLong(plan -> rowsOf(plan.fromSource())).sum();
        long rowsInScan = Math.min(rowsPerTask(), Math.max(rowsPerTask() / 4, rows / TASKS_WANTED));
        DistributedAggregator.Results results = DistributedAggregator.run(
                buildContext,
                dictionaryWriter,
                window.stream()
                        .flatMap(plan -> scans(plan, rowsInScan).stream())
                        .toList());
        results.layers().forEach(this::keep);
        List<SegmentPlan> sound = new ArrayList<>();
        for (SegmentPlan plan : window) {
            Optional<PeriodFailure> failure = results.failures().stream()
                    .filter(fault -> fault.periods().overlaps(plan.fromSource()))
                    .findFirst();
            if (failure.isPresent()) {
                ahead.put(plan, () -> {
                    throw narrowed(failure.get());
                });
                break;
            }
            sound.add(plan);
        }
        buildContext.report(Progress.Phase.WRITING, "");
        List<Supplier<List<Segment>>> work = sound.stream()
                .<Supplier<List<Segment>>>map(plan -> () -> assemble(plan))
                .toList();
        Iterator<TaskResult<List<Segment>>> outcomes =
                spark.runConcurrently(work).iterator();
        sound.forEach(plan -> ahead.put(plan, outcomes.next()::get));
    }

    private long rowsPerTask() {
        return buildContext.workspace().model().cluster().rowsPerTask();
    }

    private long rowsOf(PeriodSet periods) {
        return status.slices(periods).stream()
                .mapToLong(PeriodFingerprint.Slice::rows)
                .sum();
    }

    private void keep(SourceAggregator.Result result) {
        scanned.add(result.layer());
        records.putAll(result.periods());
    }

    private List<Segment> assemble(SegmentPlan plan) {
        return plan.ranges().stream()
                .flatMap(range -> assemble(plan, range).stream())
                .toList();
    }

    /** The scans that a plan needs beyond those of earlier ones. */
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

    /** Halves the periods that a bad value failed, so that it does not hold up the others. It stops if both halves fail. */
    private PeriodFailure narrowed(PeriodFailure failure) {
        List<Integer> periods = failure.periods().periods();
        if (periods.size() == 1 || failure.fault().code() != ErrorCode.INVALID_VALUE) {
            return failure;
        }
        PeriodSet early = PeriodSet.of(periods.subList(0, periods.size() / 2));
        List<PeriodFailure> failures = new ArrayList<>();
        for (PeriodSet half : List.of(early, failure.periods().minus(early))) {
            try {
                new SourceAggregator(buildContext, half, false).run(dictionaryWriter);
            } catch (PeriodFailure again) {
                failures.add(again);
            }
        }
        return failures.size() == 1 ? narrowed(failures.get(0)) : failure;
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
        for (Layer layer : scanned) {
            Optional<SegmentPart> part = new SegmentPart(layer, layer.periods()).restrictedTo(fresh);
            part.ifPresent(parts::add);
            // A layer that other segments share is only a stage.
            pack |= part.filter(SegmentPart::hidesPeriods).isPresent();
        }
        fresh.periods().forEach(period -> periods.put(period, Objects.requireNonNull(records.get(period))));
        if (parts.isEmpty() && !plan.replaced().isEmpty()) {
            return Optional.empty();
        }
        List<SegmentPart> packed =
                pack || parts.size() > MOST_PARTS || parts.stream().anyMatch(this::isWasteful) ? pack(parts) : parts;
        Optional<Layer> rollUp = periods.size() > 1 && packed.stream().noneMatch(this::isDamaged)
                ? Optional.of(layerDeriver.rollUp(packed))
                : Optional.empty();
        return Optional.of(new Segment(
                Warehouse.newId(), Segment.Axis.of(status.cube().time()), range, List.copyOf(packed), rollUp, periods));
    }

    /** Such a part is carried over as it is, so that it holds up no other period and a backup can still mend it. */
    private boolean isDamaged(SegmentPart part) {
        return part.layer()
                .files()
                .anyMatch(file -> status.state().damage().of(file).isPresent());
    }

    private boolean isRewritable(SegmentPart part) {
        return !isDamaged(part) && buildContext.shapes().isRewritable(part, status.irreplaceable());
    }

    private boolean isWasteful(SegmentPart part) {
        return isRewritable(part)
                && (part.periods().size() * 2 < part.layer().periods().size()
                        || !buildContext.shapes().hasCurrentCuboids(part.layer()));
    }

    private List<SegmentPart> pack(List<SegmentPart> parts) {
        List<SegmentPart> result = new ArrayList<>();
        Map<Object, List<SegmentPart>> byKind = new LinkedHashMap<>();
        for (SegmentPart part : parts) {
            if (isRewritable(part)) {
                byKind.computeIfAbsent(layerDeriver.kindOf(part), kind -> new ArrayList<>())
                        .add(part);
            } else {
                result.add(part);
            }
        }
        for (List<SegmentPart> alike : byKind.values()) {
            SegmentPart first = alike.get(0);
            boolean packedAlready = alike.size() == 1
                    && !first.hidesPeriods()
                    && buildContext.shapes().hasCurrentCuboids(first.layer());
            result.add(packedAlready ? first : layerDeriver.pack(alike));
        }
        return result;
    }
}
