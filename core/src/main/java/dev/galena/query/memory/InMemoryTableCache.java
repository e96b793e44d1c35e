package dev.galena.query.memory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import dev.galena.catalog.StoredFile;
import dev.galena.engine.Cancellation;
import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.measure.StoredColumn;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.query.plan.BlockScanSql;
import dev.galena.query.plan.CuboidScan;
import dev.galena.query.plan.ScanPlanner;
import dev.galena.query.rewrite.RequiredColumns;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.JoinedRowSource;
import dev.galena.snapshot.SourceReadRetry;
import dev.galena.snapshot.Workspace;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.SourceFile;
import dev.galena.source.Table;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tables in memory. They are loaded when a query misses them, and evicted to stay within a quarter of {@code memory}. */
final class InMemoryTableCache implements AutoCloseable {
    /** More than this is loaded in the background, while queries go on reading the files. */
    private static final long ROWS_LOADED_AT_ONCE = 50_000;

    private static final long ROWS_A_FILE_COSTS = 3_000;
    private static final int MOST_SOURCE_PERIODS = 8;
    private static final int KIBIBYTE = 1024;

    /** No statement waits for a load in the background, so no statement's timeout would end it. */
    private static final Executor AT_DEADLINE = CompletableFuture.delayedExecutor(1, TimeUnit.MINUTES);

    private final Workspace workspace;
    private final long budget;

    /** The part of the budget that is for the values of axes, which outlive the tables that brought them. */
    private final long valueBudget;

    private final Cache<Key, InMemoryTable> tables;
    private final Set<Key> loading = ConcurrentHashMap.newKeySet();
    /** Smallest first, so that one large cuboid does not keep many quick queries on the files. */
    private final Queue<Wanted> waiting = new PriorityBlockingQueue<>(16, Comparator.comparingLong(Wanted::rows));

    private final AtomicLong valueBytes = new AtomicLong();
    private volatile Cancellation backgroundLoad = new Cancellation();
    private final ExecutorService background = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "galena-loader");
        thread.setDaemon(true);
        return thread;
    });

    /** A table, and the periods to take from it if not all. */
    record Input(InMemoryTable table, Optional<PeriodSet> periods) {}

    /** The origin is an immutable file, or all that a source period's rows depend on. */
    private record Key(CuboidProjection projection, Object origin, boolean byPeriod) {}

    private record Wanted(Key key, Optional<PeriodSet> periods, long rows, Function<Session, InMemoryTable> load) {}

    InMemoryTableCache(Workspace workspace) {
        this.workspace = workspace;
        budget = Math.min(workspace.model().memory() / 4, Runtime.getRuntime().maxMemory() / 2);
        valueBudget = budget / 4;
        tables = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight((budget - valueBudget) / KIBIBYTE)
                .<Key, InMemoryTable>weigher((key, table) -> (int) (table.bytes() / KIBIBYTE))
                .evictionListener((@Nullable Key key, @Nullable InMemoryTable table, RemovalCause cause) -> {
                    if (key != null && table != null) {
                        noteEviction(key.projection(), table.bytes());
                    }
                })
                .build();
    }

    /** A new projection. Its values may take half their budget. */
    CuboidProjection projection(CuboidProjection.Definition definition) {
        AtomicLong own = new AtomicLong();
        return new CuboidProjection(definition, workspace.engine(), bytes -> {
            if (own.addAndGet(bytes) > valueBudget / 2 || valueBytes.addAndGet(bytes) > valueBudget) {
                throw new GalenaException(ErrorCode.LIMIT_EXCEEDED, "Too many values to hold in memory.");
            }
        });
    }

    /** Forgets all tables if the values have used up their budget. The caller must then forget all projections. */
    boolean clearIfFull() {
        if (valueBytes.get() <= valueBudget) {
            return false;
        }
        tables.invalidateAll();
        valueBytes.set(0);
        return true;
    }

    /** The tables for a choice of legs; absent until all are in memory. */
    Optional<List<Input>> inputs(PlanTemplate template, ScanPlanner.Choice choice, Cancellation cancellation) {
        List<Wanted> wanted = new ArrayList<>();
        for (CuboidScan cuboidScan : choice.legs()) {
            if (cuboidScan.partial()) {
                return Optional.empty();
            }
            StoredFile file = cuboidScan.cuboid().file();
            Key key = new Key(template.projection(), file, cuboidScan.periods().isPresent());
            wanted.add(new Wanted(
                    key,
                    cuboidScan.periods(),
                    file.rows() + file.bytes() / 64,
                    session -> load(session, template, key, legSql(template, cuboidScan, key.byPeriod()), Map.of())));
        }
        if (choice.fromSource().size() > MOST_SOURCE_PERIODS) {
            return Optional.empty();
        }
        choice.fromSource().periods().forEach(period -> wanted.add(sourcePeriod(template, period)));
        return fetch(wanted).or(() -> loadMissing(wanted, cancellation) ? fetch(wanted) : Optional.empty());
    }

    private Optional<List<Input>> fetch(List<Wanted> wanted) {
        List<Input> inputs = new ArrayList<>(wanted.size());
        for (Wanted one : wanted) {
            InMemoryTable table = tables.getIfPresent(one.key());
            if (table == null) {
                return Optional.empty();
            }
            inputs.add(new Input(table, one.periods()));
        }
        return Optional.of(inputs);
    }

    /** Returns whether it loaded them at once. */
    private boolean loadMissing(List<Wanted> wanted, Cancellation cancellation) {
        List<Wanted> missing = wanted.stream()
                .filter(one -> !tables.asMap().containsKey(one.key()) && loading.add(one.key()))
                .toList();
        if (missing.stream().mapToLong(one -> one.rows() + ROWS_A_FILE_COSTS).sum() <= ROWS_LOADED_AT_ONCE) {
            missing.forEach(one -> load(one, cancellation));
            return true;
        }
        waiting.addAll(missing);
        missing.forEach(one -> background.execute(() -> loadInBackground(waiting.remove())));
        return false;
    }

    private void loadInBackground(Wanted wanted) {
        Cancellation cancellation = new Cancellation();
        backgroundLoad = cancellation;
        if (!background.isShutdown()) {
            AT_DEADLINE.execute(cancellation::cancel);
            load(wanted, cancellation);
            if (cancellation.isCancelled()) {
                wanted.key().projection().markUnfit();
            }
        }
    }

    private void load(Wanted wanted, Cancellation cancellation) {
        CuboidProjection projection = wanted.key().projection();
        try (Session session = workspace.engine().session(cancellation)) {
            if (!projection.isUnfit()) {
                admit(wanted.key(), wanted.load().apply(session));
            }
        } catch (GalenaException fault) {
            // A file or a client that has gone is no fault of the projection. Either way the query runs on the files.
            if (fault.code() != ErrorCode.STORAGE
                    && fault.code() != ErrorCode.SOURCE_CHANGING
                    && fault.code() != ErrorCode.CANCELLED) {
                projection.markUnfit();
            }
        } finally {
            loading.remove(wanted.key());
        }
    }

    /** One projection may take half the room, so that it cannot push out all the others. */
    private void admit(Key key, InMemoryTable table) {
        List<Map.Entry<Key, InMemoryTable>> own = tables.asMap().entrySet().stream()
                .filter(entry -> entry.getKey().projection().equals(key.projection()))
                .toList();
        if (own.stream().mapToLong(entry -> entry.getValue().bytes()).sum() + table.bytes() <= budget / 2) {
            tables.put(key, table);
            return;
        }
        // Some may be of files that have been replaced, so it starts afresh before it gives up.
        own.forEach(entry -> tables.invalidate(entry.getKey()));
        noteEviction(key.projection(), budget / 2);
    }

    /** A query whose tables keep being pushed out is better off on the files. */
    private void noteEviction(CuboidProjection projection, long bytes) {
        if (projection.evicted(bytes) > budget / 2) {
            projection.markUnfit();
        }
    }

    private InMemoryTable load(
            Session session, PlanTemplate template, Key key, SqlWithFiles leg, Map<Table, List<SourceFile>> read) {
        Map<Table, List<SourceFile>> files = new HashMap<>(read);
        template.lookups().forEach(table -> files.put(table, table.files()));

        try {
            session.defineViews(
                    template.lookups().stream().distinct().collect(Collectors.toMap(Table::name, Table::scan)));
            return InMemoryTable.load(
                    session,
                    key.projection(),
                    key.projection().select(session.declare(leg), key.byPeriod()),
                    budget / 2);
        } finally {
            SourceReadRetry.requireUnchanged(files);
        }
    }

    private SqlWithFiles legSql(PlanTemplate template, CuboidScan cuboidScan, boolean byPeriod) {
        Map<StoredColumn, StoredColumn> columns = new LinkedHashMap<>(cuboidScan.columns());
        if (byPeriod) {
            columns.put(StoredColumn.PERIOD, StoredColumn.PERIOD);
        }
        return new BlockScanSql(
                        workspace,
                        template.planner().status(),
                        template.planner().demand())
                .cuboids(List.of(
                        new CuboidScan(cuboidScan.cuboid(), columns, cuboidScan.held(), Optional.empty(), false)));
    }

    /** A stale or unbuilt period is aggregated once for each state of its files, like a cuboid that is not stored yet. */
    private Wanted sourcePeriod(PlanTemplate template, int period) {
        CubeStatus status = template.planner().status();
        RequiredColumns requiredColumns = template.planner().demand();
        PeriodFingerprint rows = status.period(period).source().orElse(new PeriodFingerprint(List.of(), List.of()));
        List<String> joined = requiredColumns.joins().stream()
                .map(join ->
                        join.id() + template.view().source().table(join.table()).version())
                .toList();
        Key key = new Key(
                template.projection(), List.of(period, rows.digest(), rows.rows(), joined, status.layout()), false);
        return new Wanted(key, Optional.empty(), rows.rows() / 20, session -> {
            JoinedRowSource source = status.rows(PeriodSet.of(PeriodRange.of(period)), requiredColumns.joins());
            return load(
                    session,
                    template,
                    key,
                    new BlockScanSql(workspace, status, requiredColumns.unfiltered()).source(source),
                    source.files());
        });
    }

    @Override
    public void close() {
        background.shutdown();
        backgroundLoad.cancel();
        try {
            background.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
