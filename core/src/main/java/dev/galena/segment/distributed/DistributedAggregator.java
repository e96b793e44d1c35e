package dev.galena.segment.distributed;

import dev.galena.catalog.SegmentPart;
import dev.galena.catalog.StoredFile;
import dev.galena.cluster.TaskResult;
import dev.galena.measure.GlobalDictionary;
import dev.galena.model.time.PeriodSet;
import dev.galena.segment.BuildContext;
import dev.galena.segment.BuildTask;
import dev.galena.segment.DictionaryWriter;
import dev.galena.segment.LayerDeriver;
import dev.galena.segment.Progress;
import dev.galena.segment.SourceAggregator;
import dev.galena.snapshot.PeriodFailure;
import dev.galena.source.TableSplit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Does many scans at once on Spark. A large period is cut into pieces by file, whose states are merged afterwards.
 * Each stage is one Spark job, and passes its files to the next through the cube's folder.
 */
public final class DistributedAggregator {
    /** More pieces are merged in several rounds. */
    private static final int MERGED_AT_ONCE = 16;

    private final BuildContext buildContext;
    private final DictionaryWriter dictionaryWriter;
    private final LayerDeriver layerDeriver;
    private final long rowsPerTask;
    private final Map<SourceAggregator, List<BuildSplit>> pieces = new LinkedHashMap<>();
    private final List<PeriodFailure> failures = new ArrayList<>();

    /** The scans that succeeded, and the faults in the data of the others. */
    public record Results(List<SourceAggregator.Result> layers, List<PeriodFailure> failures) {}

    private DistributedAggregator(
            BuildContext buildContext, DictionaryWriter dictionaryWriter, List<SourceAggregator> scans) {
        this.buildContext = buildContext;
        this.dictionaryWriter = dictionaryWriter;
        layerDeriver = new LayerDeriver(buildContext);
        rowsPerTask = buildContext.workspace().model().cluster().rowsPerTask();
        for (SourceAggregator scan : scans) {
            pieces.put(
                    scan,
                    TableSplit.cut(buildContext.status().slices(scan.periods()), rowsPerTask).stream()
                            .map(tableSplit -> new BuildSplit(buildContext, scan.periods(), tableSplit))
                            .toList());
        }
    }

    public static Results run(
            BuildContext buildContext, DictionaryWriter dictionaryWriter, List<SourceAggregator> scans) {
        if (scans.isEmpty()) {
            return new Results(List.of(), List.of());
        }
        buildContext.report(
                Progress.Phase.READING,
                buildContext
                        .status()
                        .cube()
                        .timeline()
                        .format(PeriodSet.unionOf(scans.stream().map(SourceAggregator::periods))));
        return new DistributedAggregator(buildContext, dictionaryWriter, scans).run();
    }

    private Results run() {
        Map<GlobalDictionary, GlobalDictionaryBuilder> numberings = number();
        Map<SourceAggregator, List<SegmentPart>> parts = new LinkedHashMap<>();
        Map<BuildSplit, BuildTask.Output> outputs = stage((scan, buildSplit) -> {
            boolean whole = piecesOf(scan).size() == 1;
            return buildSplit.task(
                    (dictionary, column, rows) ->
                            Objects.requireNonNull(numberings.get(dictionary)).numbersOf(buildSplit),
                    List.of(),
                    whole ? scan.cuboids() : buildContext.shapes().stagingCuboids(),
                    whole && scan.packed());
        });
        pieces.forEach((scan, own) -> parts.put(
                scan,
                own.stream()
                        .map(buildSplit -> buildSplit.partOf(Objects.requireNonNull(outputs.get(buildSplit))))
                        .toList()));
        buildContext.discard(numberings.values().stream().flatMap(GlobalDictionaryBuilder::spent));
        buildContext.spark().orElseThrow().deleteInputCopies();
        while (parts.values().stream().anyMatch(own -> own.size() > 1)) {
            merge(parts);
        }
        return new Results(
                parts.entrySet().stream()
                        .map(scan ->
                                scan.getKey().resultOf(scan.getValue().get(0).layer()))
                        .toList(),
                failures);
    }

    private List<BuildSplit> piecesOf(SourceAggregator scan) {
        return Objects.requireNonNull(pieces.get(scan));
    }

    private Map<GlobalDictionary, GlobalDictionaryBuilder> number() {
        List<BuildSplit> all = pieces.values().stream().flatMap(List::stream).toList();
        long rows = all.stream().mapToLong(BuildSplit::mostRows).sum();
        List<GlobalDictionaryBuilder> numberings = all.get(0).dictionaries().stream()
                .map(dictionary ->
                        new GlobalDictionaryBuilder(buildContext, dictionaryWriter, dictionary, rows, rowsPerTask))
                .toList();
        if (!numberings.isEmpty()) {
            stage((scan, buildSplit) -> BuildTask.copying(
                            numberings.stream()
                                    .map(builder -> builder.collecting(buildSplit))
                                    .toList(),
                            numberings.stream()
                                    .flatMap(builder -> builder.splitting().stream())
                                    .toList(),
                            false))
                    .forEach((buildSplit, output) -> {
                        Iterator<StoredFile> files = output.copies().iterator();
                        numberings.forEach(builder -> builder.add(buildSplit, files));
                    });
            numberings.forEach(GlobalDictionaryBuilder::number);
        }
        return numberings.stream().collect(Collectors.toMap(GlobalDictionaryBuilder::dictionary, Function.identity()));
    }

    /** Runs a task over the source for each piece, and gives up the scans whose data is at fault. */
    private Map<BuildSplit, BuildTask.Output> stage(BiFunction<SourceAggregator, BuildSplit, BuildTask> taskOf) {
        List<BuildTask> tasks = new ArrayList<>();
        pieces.forEach((scan, own) -> own.forEach(buildSplit -> tasks.add(taskOf.apply(scan, buildSplit))));
        Iterator<TaskResult<BuildTask.Output>> outcomes =
                buildContext.run(tasks).iterator();
        Map<BuildSplit, BuildTask.Output> outputs = new LinkedHashMap<>();
        for (SourceAggregator scan : List.copyOf(pieces.keySet())) {
            List<BuildSplit> own = piecesOf(scan);
            try {
                Iterator<BuildTask.Output> verified = scan.verified(
                                own,
                                own.stream().map(buildSplit -> outcomes.next()).toList())
                        .iterator();
                own.forEach(buildSplit -> outputs.put(buildSplit, verified.next()));
            } catch (PeriodFailure failure) {
                failures.add(failure);
                pieces.remove(scan);
            }
        }
        return outputs;
    }

    /** One round, for every scan that still has several parts. */
    private void merge(Map<SourceAggregator, List<SegmentPart>> parts) {
        Map<SourceAggregator, List<List<SegmentPart>>> groups = new LinkedHashMap<>();
        List<BuildTask> tasks = new ArrayList<>();
        parts.forEach((scan, own) -> {
            boolean last = own.size() <= MERGED_AT_ONCE;
            for (int start = 0; own.size() > 1 && start < own.size(); start += MERGED_AT_ONCE) {
                List<SegmentPart> group = own.subList(start, Math.min(own.size(), start + MERGED_AT_ONCE));
                groups.computeIfAbsent(scan, key -> new ArrayList<>()).add(group);
                tasks.add(layerDeriver.merging(
                        group,
                        true,
                        last ? scan.cuboids() : buildContext.shapes().stagingCuboids(),
                        last && scan.packed()));
            }
        });
        Iterator<BuildTask.Output> outputs = buildContext.runAll(tasks).iterator();
        groups.forEach((scan, own) -> parts.put(
                scan,
                own.stream()
                        .map(group -> layerDeriver.partOf(group, outputs.next()))
                        .toList()));
        buildContext.discard(groups.values().stream()
                .flatMap(List::stream)
                .flatMap(List::stream)
                .flatMap(part -> part.layer().files()));
    }
}
