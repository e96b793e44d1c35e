package dev.galena.lifecycle.publish;

import dev.galena.cluster.ClusterAccess;
import dev.galena.engine.Session;
import dev.galena.lifecycle.LatestSnapshot;
import dev.galena.lifecycle.PublishReport;
import dev.galena.lifecycle.PublishRequest;
import dev.galena.model.CubeDefinition;
import dev.galena.model.HiveTableName;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.segment.Progress;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.Sql;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Brings a published table up to date: one Parquet file for each period, replaced only if its rows have changed. */
public final class Publisher {
    private static final String RESULT = "galena published";

    /** Limits the rows that are held at a time, and the work that a crash loses. */
    private static final int PERIODS_PER_BATCH = 64;

    private final Workspace workspace;
    private final CubeDefinition cube;
    private final PublishRequest request;
    private final QueryRunner queries;
    private final SortedSet<String> written = new TreeSet<>();
    private final SortedSet<String> removed = new TreeSet<>();

    /** Runs a query and stores its result in a temporary table of the session. */
    @FunctionalInterface
    public interface QueryRunner {
        void materialize(Snapshot snapshot, Session session, String table, String sql);
    }

    public Publisher(Workspace workspace, CubeDefinition cube, PublishRequest request, QueryRunner queries) {
        this.workspace = workspace;
        this.cube = cube;
        this.request = request;
        this.queries = queries;
    }

    public PublishReport run() {
        Optional<HiveTableName> hive = request.hiveTable();
        Consumer<String> notes = note -> reportProgress(Progress.Phase.SPARK, note, 0, 0);
        Runnable waiting = () -> reportProgress(Progress.Phase.WAITING, "", 0, 0);
        return workspace.runJob(request.cancellation(), notes, () -> {
            // The request is validated first, so that a misspelled name leaves no folder or table behind.
            ResultTable table = LatestSnapshot.read(
                    workspace, snapshot -> new ResultTable(snapshot, snapshot.status(cube), request));
            if (hive.isEmpty()) {
                return publish(
                        PublishedFolder.open(workspace.model(), cube.name(), Path.of(request.target()), waiting));
            }
            ClusterAccess clusterAccess = workspace.warehouse().connectCluster(workspace.model());
            return clusterAccess.runJob(
                    request.cancellation(),
                    notes,
                    () -> publish(PublishedHiveTable.open(
                            workspace, clusterAccess, hive.get(), cube.name(), table, waiting)));
        });
    }

    private PublishReport publish(PublishTarget target) {
        try (target) {
            // The snapshot is taken under the lock, so that older rows never replace another publisher's newer ones.
            return LatestSnapshot.read(workspace, snapshot -> update(snapshot, target));
        }
    }

    private PublishReport update(Snapshot snapshot, PublishTarget target) {
        CubeStatus status = snapshot.status(cube);
        ResultTable table = new ResultTable(snapshot, status, request);
        List<Integer> due = status.periods().keySet().stream()
                .map(period -> Math.max(period, Timeline.UNDATED))
                .distinct()
                .filter(period -> !target.isCurrent(table.partition(period), table.inputDigest(period)))
                .toList();
        for (int done = 0; done < due.size(); done += PERIODS_PER_BATCH) {
            List<Integer> batch = due.subList(done, Math.min(due.size(), done + PERIODS_PER_BATCH));
            reportProgress(
                    Progress.Phase.READING, status.cube().timeline().format(PeriodSet.of(batch)), done, due.size());
            try (Session session = workspace.engine().session(request.cancellation())) {
                queries.materialize(snapshot, session, RESULT, table.query(PeriodSet.of(batch)));
                Set<Integer> withRows = Set.copyOf(session.list(
                        "SELECT DISTINCT " + Sql.name(ResultTable.PERIOD) + " FROM " + Sql.name(RESULT),
                        row -> row.getInt(1)));
                target.markPending(withRows.stream().map(table::partition).toList());
                for (int i = 0; i < batch.size(); i++) {
                    int period = batch.get(i);
                    reportProgress(Progress.Phase.WRITING, table.partition(period), done + i, due.size());
                    if (withRows.contains(period)) {
                        write(session, table, target, period);
                    } else {
                        remove(target, table.partition(period));
                        target.markEmpty(table.partition(period), table.inputDigest(period));
                    }
                }
            }
        }
        Set<String> wanted =
                status.periods().keySet().stream().map(table::partition).collect(Collectors.toSet());
        target.partitions().stream()
                .filter(partition -> !wanted.contains(partition))
                .forEach(partition -> remove(target, partition));
        target.save();
        return new PublishReport(
                target.name(),
                table.columns(),
                table.leftOut(),
                List.copyOf(written),
                List.copyOf(removed),
                target.partitionsWithRows() - written.size());
    }

    private void write(Session session, ResultTable table, PublishTarget target, int period) {
        String partition = table.partition(period);
        session.execute("COPY (" + table.rowsOf(RESULT, period) + ") TO "
                + Sql.text(target.stagingFile().toString())
                + " (FORMAT parquet, COMPRESSION snappy, USE_TMP_FILE false)");
        if (target.install(partition, table.inputDigest(period))) {
            written.add(partition);
            removed.remove(partition);
        }
    }

    private void remove(PublishTarget target, String partition) {
        if (target.remove(partition)) {
            removed.add(partition);
            written.remove(partition);
        }
    }

    private void reportProgress(Progress.Phase phase, String subject, int done, int total) {
        request.cancellation().check();
        request.progress().report(new Progress.Step(cube.name(), phase, subject, done, total));
    }
}
