package dev.galena;

import dev.galena.catalog.Event;
import dev.galena.catalog.QueryLog;
import dev.galena.lifecycle.Advice;
import dev.galena.lifecycle.Advisor;
import dev.galena.lifecycle.AuditOptions;
import dev.galena.lifecycle.AuditReport;
import dev.galena.lifecycle.CheckReport;
import dev.galena.lifecycle.CubeProfile;
import dev.galena.lifecycle.LatestSnapshot;
import dev.galena.lifecycle.PublishReport;
import dev.galena.lifecycle.PublishRequest;
import dev.galena.lifecycle.SegmentListing;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.lifecycle.UpdateService;
import dev.galena.lifecycle.audit.Auditor;
import dev.galena.lifecycle.publish.Publisher;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Model;
import dev.galena.model.yaml.ModelReader;
import dev.galena.query.Answer;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryRequest;
import dev.galena.query.QueryResult;
import dev.galena.query.Queryable;
import dev.galena.query.execute.AccessCheck;
import dev.galena.query.execute.Materializer;
import dev.galena.query.execute.QueryExecutor;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.SqlType;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An open project: a folder with a galena.yaml. It is thread-safe, and other processes may use the project meanwhile.
 *
 * <pre>{@code
 * try (Galena galena = Galena.open(Path.of("shop"))) {
 *     galena.sync().requireSuccess();
 *     QueryResult result = galena.query("SELECT city, sum(amount) FROM orders WHERE dt >= ? GROUP BY city", day);
 * }
 * }</pre>
 *
 * <p>Errors are thrown as {@link GalenaException}. An update does not throw when a single cube or period fails: it
 * lists the failure in its report, and goes on. The bounds of a range are ISO dates or date-times in the model's zone,
 * and the end is exclusive.
 */
public final class Galena implements AutoCloseable {
    private final Workspace workspace;
    private final UpdateService updateService;
    private final QueryExecutor queryExecutor;

    /**
     * How to open a project.
     *
     * @param clock gives {@code current_date}, and tells which periods lie in the future
     * @param serving whether queries may reuse a listing of the source that is up to the model's {@code freshness} old,
     *     and whether cuboids are kept in memory. Remote tables are then listed in the background. If false, each query
     *     lists the source again.
     * @param freshness when serving, overrides the model's {@code freshness}. With zero, each query lists the source
     *     again.
     */
    public record Options(Clock clock, boolean serving, Optional<Duration> freshness) {
        public static final Options DEFAULT = new Options(Clock.systemUTC(), false, Optional.empty());

        public Options withClock(Clock value) {
            return new Options(value, serving, freshness);
        }

        public Options withServing(boolean value) {
            return new Options(clock, value, freshness);
        }

        public Options withFreshness(Duration value) {
            return new Options(clock, serving, Optional.of(value));
        }
    }

    private Galena(Workspace workspace, Options options) {
        this.workspace = workspace;
        updateService = new UpdateService(workspace);
        queryExecutor = new QueryExecutor(
                workspace,
                options.serving(),
                options.freshness().orElse(workspace.model().freshness()));
        if (options.serving()) {
            queryExecutor.startLoading();
            workspace.setCommitListener(queryExecutor::beforeCommit);
        }
    }

    /** Reads galena.yaml once; open the project again to see an edit. */
    public static Galena open(Path project) {
        return open(project, Options.DEFAULT);
    }

    public static Galena open(Path project, Options options) {
        return over(new Workspace(ModelReader.read(project), options.clock()), options);
    }

    /** Opens a project on an existing workspace, which the server shares. Closing the project closes the workspace. */
    public static Galena over(Workspace workspace, Options options) {
        return new Galena(workspace, options);
    }

    public Model model() {
        return workspace.model();
    }

    /**
     * When serving, waits until the cuboids are in memory, as far as they fit. They load in the background from the time
     * that the project is opened, and queries need not wait for that.
     */
    public void awaitCuboids() {
        queryExecutor.awaitCuboids();
    }

    /** Answers one read-only statement, with a value for each {@code ?} in it. */
    public QueryResult query(String sql, @Nullable Object... parameters) {
        return query(QueryRequest.of(sql, parameters));
    }

    public QueryResult query(QueryRequest request) {
        return queryExecutor.query(request);
    }

    /** Answers a statement whose result may be large. Close the answer. */
    public Answer stream(QueryRequest request) {
        return queryExecutor.stream(request);
    }

    /** The plan that {@link #query} would run. */
    public QueryPlan explain(String sql, @Nullable Object... parameters) {
        return explain(QueryRequest.of(sql, parameters));
    }

    public QueryPlan explain(QueryRequest request) {
        return queryExecutor.explain(request);
    }

    /** The columns that {@link #query} would return. */
    public List<Field> describe(QueryRequest request) {
        return queryExecutor.describe(request);
    }

    /**
     * The type of each parameter, as inferred from its context, such as a comparison with a column. An entry is empty
     * if the context allows any type.
     */
    public List<Optional<SqlType>> parameterTypes(String sql) {
        return queryExecutor.parameterTypes(QueryRequest.of(sql));
    }

    /** Adds a LIMIT and an OFFSET to a statement. Each is left out if it is 0, or if the statement already has one. */
    public String paged(String sql, long limit, long offset) {
        return queryExecutor.paged(sql, limit, offset);
    }

    /**
     * The query log: the latest aggregate blocks (SELECTs that aggregate) that any process has answered, oldest first.
     */
    public List<QueryLog.Entry> queryLog() {
        return workspace.catalog().queryLog().entries();
    }

    /** The tables and cubes that SQL can name, with their columns. */
    public List<Queryable> queryables() {
        return queryExecutor.queryables(Optional.empty());
    }

    /** Does all that is due for every cube: builds new and changed periods, merges, seals, expires and cleans up. */
    public UpdateReport sync() {
        return sync(UpdateOptions.defaults());
    }

    public UpdateReport sync(UpdateOptions options) {
        if (!options.confirmed().isEmpty() && model().cubes().size() > 1) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "The ranges to confirm belong to one cube. Name it, as in `galena sync CUBE --confirm ...`.");
        }
        return updateService.sync(model().cubes(), options);
    }

    public UpdateReport sync(String cube, UpdateOptions options) {
        return updateService.sync(List.of(model().requireCube(cube)), options);
    }

    /** Builds a range from the source, even if it is fresh. Frozen periods are left alone. */
    public UpdateReport build(String cube, String from, String to, UpdateOptions options) {
        return updateService.build(model().requireCube(cube), from, to, options);
    }

    /** Merges the segments in a range into one. It does not read the source. */
    public UpdateReport merge(String cube, String from, String to, UpdateOptions options) {
        return updateService.merge(model().requireCube(cube), from, to, options);
    }

    /** Runs the merges that the cube's policy calls for, as {@code sync} would. It does not read the source. */
    public UpdateReport mergeDue(String cube, UpdateOptions options) {
        return updateService.mergeDue(model().requireCube(cube), options);
    }

    /**
     * Removes a range from a cube, even from one that is no longer in the model. The next sync builds the range again.
     * If the cube may hold the only copy of a period, the options must confirm it.
     */
    public UpdateReport drop(String cube, String from, String to, UpdateOptions options) {
        return updateService.drop(cube, from, to, options);
    }

    /** Removes every segment of a cube, the undated one too. */
    public UpdateReport dropAll(String cube, UpdateOptions options) {
        return updateService.dropAll(cube, options);
    }

    /** Seals the periods before a bound, so that their source files may be deleted and the cube keeps their data. */
    public UpdateReport seal(String cube, String before, UpdateOptions options) {
        return updateService.seal(model().requireCube(cube), before, options);
    }

    public UpdateReport unseal(String cube, String from, String to, UpdateOptions options) {
        return updateService.unseal(cube, from, to, options);
    }

    public SegmentListing segments(String cube) {
        CubeDefinition definition = workspace.requireCube(cube);
        return LatestSnapshot.read(
                workspace,
                snapshot -> SegmentListing.of(
                        snapshot.status(definition), workspace.clock().instant()));
    }

    /** A cube's parts, sizes and freshness. A narrow cube has none to show, since its parts may hold others' literals. */
    public CubeProfile profile(String cube) {
        CubeDefinition definition = model().requireCube(cube);
        return LatestSnapshot.read(workspace, snapshot -> CubeProfile.of(snapshot, definition));
    }

    /** A cube's segments as the catalog has them. It does not read the source, so it works while that is broken. */
    public SegmentListing storedSegments(String cube) {
        return SegmentListing.stored(
                workspace.catalog().contents().cube(workspace.requireCube(cube).name()));
    }

    /** Every change to a cube, oldest first. */
    public List<Event> history(String cube) {
        return workspace.catalog().history(workspace.requireCube(cube).name());
    }

    /** The {@code last} most recent changes to a cube. */
    public List<Event> history(String cube, int last) {
        return workspace.catalog().history(workspace.requireCube(cube).name(), last);
    }

    /**
     * Verifies every file's checksum, and recomputes periods from the source. It records the damage that it finds, and
     * repairs it only if the options say so.
     */
    public AuditReport audit(String cube, AuditOptions options) {
        return new Auditor(workspace, workspace.requireCube(cube), options).run();
    }

    /** Writes a {@code dt=}-partitioned Parquet table, or brings one up to date. */
    public PublishReport publish(String cube, PublishRequest request) {
        return new Publisher(workspace, model().requireCube(cube), request, Materializer::materialize).run();
    }

    /**
     * Suggests improvements to a cube, based on the query log. With {@code apply}, it also makes them: it derives
     * the cuboids, and builds and drops the narrow cubes.
     */
    public Advice advise(String cube, boolean apply) {
        return advise(cube, apply, UpdateOptions.defaults());
    }

    public Advice advise(String cube, boolean apply, UpdateOptions options) {
        Advisor advisor = new Advisor(workspace, model().requireCube(cube));
        return apply ? advisor.apply(Optional.empty(), options) : advisor.advise(options.cancellation());
    }

    /** Applies earlier advice by its {@link Advice#id}, and nothing else, whatever has been logged since. */
    public Advice applyAdvice(String cube, String id, UpdateOptions options) {
        return new Advisor(workspace, model().requireCube(cube)).apply(Optional.of(id), options);
    }

    /**
     * Discards all advice that was applied to a cube, and drops its narrow cubes. The next sync gives it the cuboids of
     * its model.
     */
    public UpdateReport forgetAdvice(String cube, UpdateOptions options) {
        return new Advisor(workspace, model().requireCube(cube)).forget(options);
    }

    /**
     * Validates the model against the data. A cube that does not match its tables is listed in the report's failures. Database tables are read as a sync would read them, but their copies stay as they are.
     */
    public CheckReport check() {
        return updateService.check();
    }

    /** Checks the access rules against the tables, and finds those that keep a cube from serving their group. */
    public AccessCheck checkAccess() {
        return queryExecutor.checkAccess();
    }

    /** Only the faults of {@link #checkAccess}, which are quick to find. */
    public Map<String, GalenaException> accessFaults() {
        return queryExecutor.accessFaults();
    }

    /** Like {@link #check}, but it contacts no database, and takes the copies of their tables as they are. */
    public CheckReport checkWithStoredCopies() {
        return LatestSnapshot.read(workspace, CheckReport::of);
    }

    @Override
    public void close() {
        try (workspace) {
            queryExecutor.close();
        }
    }
}
