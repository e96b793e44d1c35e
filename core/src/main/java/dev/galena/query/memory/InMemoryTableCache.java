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

/**
 * Caches the tables in memory. A table is loaded when a query needs it, and tables are evicted to stay within a quarter
 * of the {@code memory} setting.
 */
final class InMemoryTableCache implements AutoCloseable {
    /** Larger loads run in the background, while queries go on reading the files. */
    private static final long MAX_FOREGROUND_ROWS = 50_000;

    private static final long FILE_COST_IN_ROWS = 3_000;
    private static final int MAX_SOURCE_PERIODS = 8;
    private static final int KIBIBYTE = 1024;

    /** Ends a background load that takes too long. No statement waits for it, so no statement's timeout would. */
    private static final Executor AT_DEADLINE = CompletableFuture.delayedExecutor(1, TimeUnit.MINUTES);

    private final Workspace workspace;
    private final long budget;

    /** The part of the budget for dictionary values, which stay in memory after their tables are evicted. */
    private final long dictionaryBudget;

    private final Cache<Key, InMemoryTable> tables;
    private final Set<Key> loading = ConcurrentHashMap.newKeySet();
    /** Smallest first, so that one large cuboid does not keep many quick queries on the files. */
    private final Queue<LoadRequest> waiting =
            new PriorityBlockingQueue<>(16, Comparator.comparingLong(LoadRequest::rows));

    private final AtomicLong dictionaryBytes = new AtomicLong();
    private volatile Cancellation backgroundLoad = new Cancellation();
    private final ExecutorService background = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "galena-loader");
        thread.setDaemon(true);
        return thread;
    });

    /** A table, and the periods to take from it if not all. */
    record Input(InMemoryTable table, Optional<PeriodSet> periods) {}

    /**
     * Identifies a table. The origin is a cuboid file, which is immutable, or everything that a source period's rows
     * depend on.
     */
    private record Key(CuboidProjection projection, Object origin, boolean byPeriod) {}

    private record LoadRequest(
            Key key, Optional<PeriodSet> periods, long rows, Function<Session, InMemoryTable> load) {}

    InMemoryTableCache(Workspace workspace) {
        this.workspace = workspace;
        budget = Math.min(workspace.model().memory() / 4, Runtime.getRuntime().maxMemory() / 2);
        dictionaryBudget = budget / 4;
        tables = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight((budget - dictionaryBudget) / KIBIBYTE)
                .<Key, InMemoryTable>weigher((key, table) -> (int) (table.bytes() / KIBIBYTE))
                .evictionListener((@Nullable Key key, @Nullable InMemoryTable table, RemovalCause cause) -> {
                    if (key != null && table != null) {
                        recordEviction(key.projection(), table.bytes());
                    }
                })
                .build();
    }

    /** Creates a projection. Its dictionaries may use half of the dictionary budget. */
    CuboidProjection newProjection(CuboidProjection.Definition definition) {
        AtomicLong own = new AtomicLong();
        return new CuboidProjection(definition, workspace.engine(), bytes -> {
            if (own.addAndGet(bytes) > dictionaryBudget / 2 || dictionaryBytes.addAndGet(bytes) > dictionaryBudget) {
                throw new GalenaException(ErrorCode.LIMIT_EXCEEDED, "Too many values to hold in memory.");
            }
        });
    }

    /**
     * Drops all tables if the dictionaries have exceeded their budget, and returns whether it did. The caller must then
     * drop all projections.
     */
    boolean clearIfFull() {
        if (dictionaryBytes.get() <= dictionaryBudget) {
            return false;
        }
        tables.invalidateAll();
        dictionaryBytes.set(0);
        return true;
    }

    /** The tables for the chosen scans; empty until all are in memory. */
    Optional<List<Input>> inputs(PlanTemplate template, ScanPlanner.Choice choice, Cancellation cancellation) {
        List<LoadRequest> wanted = new ArrayList<>();
        for (CuboidScan cuboidScan : choice.scans()) {
            if (cuboidScan.partial()) {
                return Optional.empty();
            }
            StoredFile file = cuboidScan.cuboid().file();
            Key key = new Key(template.projection(), file, cuboidScan.periods().isPresent());
            wanted.add(new LoadRequest(
                    key,
                    cuboidScan.periods(),
                    file.rows() + file.bytes() / 64,
                    session -> load(session, template, key, scanSql(template, cuboidScan, key.byPeriod()), Map.of())));
        }
        if (choice.fromSource().size() > MAX_SOURCE_PERIODS) {
            return Optional.empty();
        }
        choice.fromSource().periods().forEach(period -> wanted.add(sourcePeriod(template, period)));
        return fetch(wanted).or(() -> loadMissing(wanted, cancellation) ? fetch(wanted) : Optional.empty());
    }

    private Optional<List<Input>> fetch(List<LoadRequest> wanted) {
        List<Input> inputs = new ArrayList<>(wanted.size());
        for (LoadRequest one : wanted) {
            InMemoryTable table = tables.getIfPresent(one.key());
            if (table == null) {
                return Optional.empty();
            }
            inputs.add(new Input(table, one.periods()));
        }
        return Optional.of(inputs);
    }

    /**
     * Loads the missing tables, in the background if they are large. Returns whether it loaded them in the foreground.
     */
    private boolean loadMissing(List<LoadRequest> wanted, Cancellation cancellation) {
        List<LoadRequest> missing = wanted.stream()
                .filter(one -> !tables.asMap().containsKey(one.key()) && loading.add(one.key()))
                .toList();
        if (missing.stream().mapToLong(one -> one.rows() + FILE_COST_IN_ROWS).sum() <= MAX_FOREGROUND_ROWS) {
            missing.forEach(one -> load(one, cancellation));
            return true;
        }
        waiting.addAll(missing);
        missing.forEach(one -> background.execute(() -> loadInBackground(waiting.remove())));
        return false;
    }

    private void loadInBackground(LoadRequest loadRequest) {
        Cancellation cancellation = new Cancellation();
        backgroundLoad = cancellation;
        if (!background.isShutdown()) {
            AT_DEADLINE.execute(cancellation::cancel);
            load(loadRequest, cancellation);
            if (cancellation.isCancelled()) {
                loadRequest.key().projection().disable();
            }
        }
    }

    private void load(LoadRequest loadRequest, Cancellation cancellation) {
        CuboidProjection projection = loadRequest.key().projection();
        try (Session session = workspace.engine().session(cancellation)) {
            if (!projection.isDisabled()) {
                admit(loadRequest.key(), loadRequest.load().apply(session));
            }
        } catch (GalenaException fault) {
            // A lost file or a cancelled statement is no reason to disable the projection. Either way the query runs on
            // the files.
            if (fault.code() != ErrorCode.STORAGE
                    && fault.code() != ErrorCode.SOURCE_CHANGING
                    && fault.code() != ErrorCode.CANCELLED) {
                projection.disable();
            }
        } finally {
            loading.remove(loadRequest.key());
        }
    }

    /** Caches a table. One projection may use half of the budget, so that it cannot evict all the others. */
    private void admit(Key key, InMemoryTable table) {
        List<Map.Entry<Key, InMemoryTable>> own = tables.asMap().entrySet().stream()
                .filter(entry -> entry.getKey().projection().equals(key.projection()))
                .toList();
        if (own.stream().mapToLong(entry -> entry.getValue().bytes()).sum() + table.bytes() <= budget / 2) {
            tables.put(key, table);
            return;
        }
        // Some of its tables may belong to replaced files, so they are all dropped. It is disabled only if that happens
        // again.
        own.forEach(entry -> tables.invalidate(entry.getKey()));
        recordEviction(key.projection(), budget / 2);
    }

    /** Disables a projection whose tables keep being evicted, since its queries are faster on the files. */
    private void recordEviction(CuboidProjection projection, long bytes) {
        if (projection.addEvictedBytes(bytes) > budget / 2) {
            projection.disable();
        }
    }

    private InMemoryTable load(
            Session session, PlanTemplate template, Key key, SqlWithFiles scanSql, Map<Table, List<SourceFile>> read) {
        Map<Table, List<SourceFile>> files = new HashMap<>(read);
        template.lookups().forEach(table -> files.put(table, table.files()));

        try {
            session.defineViews(
                    template.lookups().stream().distinct().collect(Collectors.toMap(Table::name, Table::scan)));
            return InMemoryTable.load(
                    session,
                    key.projection(),
                    key.projection().loadSql(session.declare(scanSql), key.byPeriod()),
                    budget / 2);
        } finally {
            SourceReadRetry.requireUnchanged(files);
        }
    }

    private SqlWithFiles scanSql(PlanTemplate template, CuboidScan cuboidScan, boolean byPeriod) {
        Map<StoredColumn, StoredColumn> columns = new LinkedHashMap<>(cuboidScan.columns());
        if (byPeriod) {
            columns.put(StoredColumn.PERIOD, StoredColumn.PERIOD);
        }
        return new BlockScanSql(
                        workspace,
                        template.planner().status(),
                        template.planner().requiredColumns())
                .cuboidSql(List.of(new CuboidScan(
                        cuboidScan.cuboid(), columns, cuboidScan.filePeriods(), Optional.empty(), false)));
    }

    /**
     * The request for a stale or unbuilt period. It is aggregated from the source once, and reused until its files
     * change.
     */
    private LoadRequest sourcePeriod(PlanTemplate template, int period) {
        CubeStatus status = template.planner().status();
        RequiredColumns requiredColumns = template.planner().requiredColumns();
        PeriodFingerprint rows = status.period(period).source().orElse(new PeriodFingerprint(List.of(), List.of()));
        List<String> joined = requiredColumns.joins().stream()
                .map(join -> join.id()
                        + template.plannedOn().source().table(join.table()).version())
                .toList();
        Key key = new Key(
                template.projection(), List.of(period, rows.digest(), rows.rows(), joined, status.layout()), false);
        return new LoadRequest(key, Optional.empty(), rows.rows() / 20, session -> {
            JoinedRowSource source = status.rows(PeriodSet.of(PeriodRange.of(period)), requiredColumns.joins());
            return load(
                    session,
                    template,
                    key,
                    new BlockScanSql(workspace, status, requiredColumns.unfiltered()).sourceSql(source),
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
