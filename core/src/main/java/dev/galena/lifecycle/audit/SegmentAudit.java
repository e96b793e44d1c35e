package dev.galena.lifecycle.audit;

import dev.galena.catalog.CuboidFile;
import dev.galena.catalog.Layer;
import dev.galena.catalog.Segment;
import dev.galena.cluster.TaskResult;
import dev.galena.engine.Cancellation;
import dev.galena.engine.SqlWithFiles;
import dev.galena.measure.StoredColumn;
import dev.galena.model.time.PeriodSet;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.CuboidLayout;
import dev.galena.snapshot.JoinedRowSource;
import dev.galena.snapshot.QueryBatchTask;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.SourceReadRetry;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Checks the values in one segment, whose files must have their checksums. The queries run where the cube is built. */
final class SegmentAudit {
    private static final String ROWS = "galena_audited";
    /** Bounds the copy of the source's rows. A period is never split. */
    private static final long ROWS_AT_ONCE = 4_000_000;

    private final Snapshot snapshot;
    private final CubeStatus status;
    private final Segment segment;
    private final Cancellation cancellation;
    private final CuboidLayout layout;
    private final CuboidComparison comparison;

    /** The queries that compare each cuboid of a layer, in some periods. */
    private record Trial(PeriodSet periods, Map<CuboidFile, List<SqlWithFiles>> queries) {
        List<SqlWithFiles> all() {
            return queries.values().stream().flatMap(List::stream).toList();
        }
    }

    private record Recomputation(Trial trial, JoinedRowSource source, SqlWithFiles rows) {}

    SegmentAudit(Snapshot snapshot, CubeStatus status, Segment segment, Cancellation cancellation) {
        this.snapshot = snapshot;
        this.status = status;
        this.segment = segment;
        this.cancellation = cancellation;
        layout = status.layout();
        comparison = new CuboidComparison(
                layout,
                file -> snapshot.workspace().warehouse().path(layout.cube().name(), file));
    }

    /** Recomputes some fresh periods of a layer from the source. */
    List<AuditFinding> againstSource(Layer layer, PeriodSet periods) {
        List<Recomputation> batches = status.batches(periods, ROWS_AT_ONCE).stream()
                .map(batch -> recomputing(layer, batch))
                .toList();
        Iterator<TaskResult<QueryBatchTask.Answers>> outcomes = run(batches.stream()
                        .map(batch -> QueryBatchTask.over(
                                ROWS, batch.rows(), batch.trial().all()))
                        .toList())
                .iterator();
        List<AuditFinding> findings = new ArrayList<>();
        for (Recomputation batch : batches) {
            QueryBatchTask.Answers answers;
            try {
                answers = outcomes.next().get();
            } catch (GalenaException fault) {
                throw SourceReadRetry.explain(fault, batch.source().files());
            }
            SourceReadRetry.requireUnchanged(batch.source().files());
            findings.addAll(findings(batch.trial(), answers));
        }
        return findings;
    }

    private Recomputation recomputing(Layer layer, PeriodSet periods) {
        Dialect dialect = snapshot.dialect();
        Map<Expression, String> columns = new LinkedHashMap<>();
        List<ValueCheck> checks = checks(
                layer,
                value -> dialect.print(value.replaceColumns(column ->
                        new Expression.Column(columns.computeIfAbsent(column, key -> "input" + columns.size())))));
        List<String> items = new ArrayList<>();
        layout.keys().stream()
                .filter(key -> layer.columns().contains(key.column()))
                .forEach(key -> items.add(dialect.print(key.dimension().expression()) + " AS "
                        + key.column().name()));
        columns.forEach((column, name) -> items.add(dialect.print(column) + " AS " + name));
        // A join that the model has gained since is no part of this layer.
        JoinedRowSource source = status.rows(
                periods,
                layout.cube().storedJoins().stream()
                        .filter(join -> layer.keysOf(join.id()).isPresent())
                        .toList());
        items.add(
                0,
                source.storedPeriod(dialect.print(layout.cube().time().period())) + " AS "
                        + StoredColumn.PERIOD.name());
        return new Recomputation(
                trial(
                        layer,
                        periods,
                        new CuboidComparison.Reference(
                                "the source", SqlWithFiles.of(ROWS), checks, ValueCheck::fromRows)),
                source,
                source.from().map(from -> "SELECT " + String.join(", ", items) + " FROM " + from));
    }

    /** For periods without a source: checks that a layer's cuboids at least agree with each other. */
    List<AuditFinding> againstItself(Layer layer, PeriodSet periods) {
        CuboidFile base = baseOf(layer);
        SqlWithFiles rows = comparison.read(base, comparison.columnsOf(base), periods);
        Trial trial = trial(layer, periods, states("the base cuboid", rows, layer));
        return findings(trial, answer(trial));
    }

    /** Derives the roll-up's values from the periods' base cuboids. */
    Optional<AuditFinding> rollUpAgainstParts(Layer rollUp) {
        List<StoredColumn> columns =
                rollUp.columns().stream().filter(layout::stores).toList();
        SqlWithFiles rows = SqlWithFiles.unionAll(segment.parts().stream()
                .map(part -> comparison.read(baseOf(part.layer()), columns, part.periods()))
                .toList());
        Trial trial = trial(rollUp, PeriodSet.ALL, states("the merge of its periods", rows, rollUp));
        return differences(trial, answer(trial))
                .findFirst()
                .map(difference -> AuditFinding.inRollUp(segment, "its roll-up is wrong: " + difference.detail()));
    }

    private Trial trial(Layer layer, PeriodSet periods, CuboidComparison.Reference reference) {
        Map<CuboidFile, List<SqlWithFiles>> queries = new LinkedHashMap<>();
        layer.cuboids().forEach(cuboid -> queries.put(cuboid, comparison.queries(cuboid, periods, reference)));
        return new Trial(periods, queries);
    }

    private QueryBatchTask.Answers answer(Trial trial) {
        return run(List.of(new QueryBatchTask(Map.of(), trial.all()))).get(0).get();
    }

    private List<TaskResult<QueryBatchTask.Answers>> run(List<QueryBatchTask> scripts) {
        return QueryBatchTask.run(snapshot.workspace(), layout.cube(), scripts, cancellation);
    }

    private Stream<CuboidComparison.Difference> differences(Trial trial, QueryBatchTask.Answers answers) {
        return trial.queries().entrySet().stream()
                .flatMap(cuboid -> comparison.differences(cuboid.getKey(), cuboid.getValue(), answers).stream());
    }

    /** One finding for each wrong period, however many cuboids repeat the fault. */
    private List<AuditFinding> findings(Trial trial, QueryBatchTask.Answers answers) {
        Map<PeriodSet, AuditFinding> findings = new LinkedHashMap<>();
        differences(trial, answers).forEachOrdered(difference -> {
            PeriodSet wrong = difference
                    .period()
                    .map(period -> PeriodSet.of(List.of(period)))
                    .orElse(trial.periods());
            findings.putIfAbsent(wrong, AuditFinding.inPeriods(segment, wrong, difference.detail()));
        });
        return List.copyOf(findings.values());
    }

    private CuboidComparison.Reference states(String name, SqlWithFiles rows, Layer layer) {
        return new CuboidComparison.Reference(
                name,
                rows.map(select -> "(" + select + ")"),
                checks(layer, snapshot.dialect()::print),
                ValueCheck::fromStates);
    }

    private List<ValueCheck> checks(Layer layer, Function<Expression, String> overRows) {
        return new ValueCheckPlanner(layout, snapshot.workspace().engine(), overRows).of(layer);
    }

    private static CuboidFile baseOf(Layer layer) {
        return Collections.max(
                layer.cuboids(),
                Comparator.comparingInt(cuboid -> cuboid.columns().size()));
    }
}
