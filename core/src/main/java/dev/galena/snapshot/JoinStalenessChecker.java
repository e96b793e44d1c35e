package dev.galena.snapshot;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.catalog.CatalogJson;
import dev.galena.catalog.JoinKeys;
import dev.galena.catalog.Segment;
import dev.galena.catalog.SegmentPart;
import dev.galena.catalog.StoredFile;
import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.measure.StoredColumn;
import dev.galena.measure.StoredParquet;
import dev.galena.model.Cube;
import dev.galena.model.Join;
import dev.galena.model.time.PeriodSet;
import dev.galena.source.SourceSnapshot;
import dev.galena.sql.Digests;
import dev.galena.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the built periods whose keys now find something else in a joined table. It reads their stored keys, never
 * fact rows, and remembers each verdict until the table changes again.
 */
final class JoinStalenessChecker {
    private static final int KEYS_SHOWN = 5;

    private final Workspace workspace;
    private final SourceSnapshot source;
    private final Cube cube;
    private final Join join;
    private final JoinedTable joined;
    private final Function<PeriodSet, JoinedRowSource> rows;
    private final String scope;
    private final Map<String, String> cached;
    private final Map<String, String> results = new HashMap<>();
    private final Map<Integer, String> causes = new HashMap<>();

    /**
     * What the last check of a period found.
     *
     * @param freshAt the latest version of the table at which it was fresh
     * @param cause empty if it was fresh at {@code checkedAt}
     */
    record CheckResult(String freshAt, String checkedAt, String cause) {}

    private record PendingCheck(
            int period, String key, JoinKeys keys, String freshAt, String version, boolean misread) {
        Stream<StoredFile> files() {
            return Stream.of(keys.matched(), keys.unmatched());
        }
    }

    JoinStalenessChecker(
            Workspace workspace,
            SourceSnapshot source,
            Cube cube,
            Join join,
            JoinedTable joined,
            Function<PeriodSet, JoinedRowSource> rows) {
        this.workspace = workspace;
        this.source = source;
        this.cube = cube;
        this.join = join;
        this.joined = joined;
        this.rows = rows;
        scope = "verdicts/" + Digests.name(Sql.fold(cube.name()), join.id());
        cached = workspace.catalog().memory().load(scope);
    }

    /** The cause of each change, among the candidate periods. */
    Map<Integer, String> changedPeriods(List<Segment> segments, PeriodSet candidates) {
        List<PendingCheck> suspects = new ArrayList<>();
        for (Segment segment : segments) {
            for (SegmentPart part : segment.parts()) {
                part.layer()
                        .keysOf(join.id())
                        .ifPresent(keys -> part.periods()
                                .intersect(candidates)
                                .periods()
                                .forEach(period -> pendingCheck(
                                                period,
                                                Objects.requireNonNull(
                                                        segment.periods().get(period)),
                                                keys)
                                        .ifPresent(suspects::add)));
            }
        }
        boolean snapshot = !join.snapshotKeys().isEmpty();
        suspects.stream()
                .collect(Collectors.groupingBy(pendingCheck -> List.of(
                        pendingCheck.keys().attributes(),
                        snapshot ? "" : pendingCheck.freshAt(),
                        pendingCheck.misread())))
                .values()
                .forEach(group -> checkUnlessDamaged(group, snapshot));
        Set<String> forgotten = new HashSet<>(cached.keySet());
        forgotten.removeAll(results.keySet());
        results.entrySet().removeAll(cached.entrySet());
        workspace.catalog().memory().update(scope, results, forgotten);
        return causes;
    }

    /** Settles a period from what is known, or returns it to be checked. */
    private Optional<PendingCheck> pendingCheck(int period, BuiltPeriod built, JoinKeys keys) {
        boolean misread = joined.wasMisread(built, keys);
        // What a misread took for the table is no version of it.
        String builtAt = misread
                ? ""
                : Objects.requireNonNull(built.joins().get(join.id())).version();
        String version = joined.input(period).version();
        if (version.equals(builtAt)) {
            return Optional.empty();
        }
        String key = built.build() + "/" + period + (misread ? "/misread" : "");
        CheckResult checkResult = Optional.ofNullable(cached.get(key))
                .map(text -> CatalogJson.read(text, CheckResult.class))
                .orElse(new CheckResult(builtAt, builtAt, ""));
        if (checkResult.checkedAt().equals(version)) {
            recordResult(period, key, checkResult);
            return Optional.empty();
        }
        return Optional.of(new PendingCheck(period, key, keys, checkResult.freshAt(), version, misread));
    }

    private void recordResult(int period, String key, CheckResult checkResult) {
        results.put(key, CatalogJson.write(checkResult));
        if (!checkResult.cause().isEmpty()) {
            causes.put(period, checkResult.cause());
        }
    }

    /** A period whose keys cannot be read counts as changed. Failing would stop the audit that can mend it. */
    private void checkUnlessDamaged(List<PendingCheck> group, boolean snapshot) {
        Map<StoredFile, String> damage = workspace
                .checksumVerifier()
                .findDamage(
                        cube.name(),
                        group.stream().flatMap(PendingCheck::files).distinct().toList());
        List<PendingCheck> intact = new ArrayList<>();
        for (PendingCheck pendingCheck : group) {
            pendingCheck
                    .files()
                    .flatMap(file -> Stream.ofNullable(damage.get(file)))
                    .findFirst()
                    .ifPresentOrElse(
                            cause -> causes.put(pendingCheck.period(), join.table() + " changed, and " + cause),
                            () -> intact.add(pendingCheck));
        }
        if (!intact.isEmpty()) {
            check(intact, snapshot);
        }
    }

    private void check(List<PendingCheck> group, boolean snapshot) {
        List<String> attributes = group.get(0).keys().attributes();
        Optional<String> gone = attributes.stream()
                .filter(name -> join.schema().find(name).isEmpty())
                .findFirst();
        if (gone.isPresent()) {
            group.forEach(pendingCheck ->
                    causes.put(pendingCheck.period(), join.table() + " has lost its column " + gone.get()));
            return;
        }
        JoinKeyDigests digests = new JoinKeyDigests(cube.star(), join, attributes, workspace.engine());
        JoinedRowSource read =
                rows.apply(PeriodSet.of(group.stream().map(PendingCheck::period).toList()));
        Map<Integer, String> changed = new HashMap<>();
        try (Session session = workspace.engine().session()) {
            DimensionKeyCache images = new DimensionKeyCache(workspace, session, digests, cube, join, attributes);
            DimensionKeyCache.Difference difference = snapshot
                    ? DimensionKeyCache.Difference.UNKNOWN
                    : images.compare(
                            group.get(0).freshAt(), joined.table().version(), session.declare(read.joined(join)));
            if (difference != DimensionKeyCache.Difference.NONE) {
                changed.putAll(compare(session, digests, group, read, difference));
            }
            SourceReadRetry.requireUnchanged(source, Map.of(joined.table(), read.files(join)));
            images.save();
        }
        for (PendingCheck pendingCheck : group) {
            String cause = changed.getOrDefault(pendingCheck.period(), "");
            recordResult(
                    pendingCheck.period(),
                    pendingCheck.key(),
                    new CheckResult(
                            cause.isEmpty() ? pendingCheck.version() : pendingCheck.freshAt(),
                            pendingCheck.version(),
                            cause));
        }
    }

    private Map<Integer, String> compare(
            Session session,
            JoinKeyDigests digests,
            List<PendingCheck> group,
            JoinedRowSource read,
            DimensionKeyCache.Difference difference) {
        List<SqlWithFiles> reads = new ArrayList<>();
        boolean onlyUnmatched = difference == DimensionKeyCache.Difference.ADDED_KEYS && digests.matchesAtMostOneKey();
        group.stream().collect(Collectors.groupingBy(PendingCheck::keys)).forEach((keys, suspects) -> {
            List<Path> files = Stream.of(keys.matched(), keys.unmatched())
                    .filter(file -> file.rows() > 0 && (!onlyUnmatched || file.equals(keys.unmatched())))
                    .map(file -> workspace.warehouse().path(cube.name(), file))
                    .toList();
            if (!files.isEmpty()) {
                reads.add(StoredParquet.read(files)
                        .map(from -> "SELECT "
                                + Sql.list(digests.columns(), column -> column.fromFile() + " AS " + column.name())
                                + ", " + JoinKeyDigests.DIGEST
                                + " FROM " + from + " WHERE "
                                + PeriodSet.of(suspects.stream()
                                                .map(PendingCheck::period)
                                                .toList())
                                        .sqlContains(StoredColumn.PERIOD.name())));
            }
        });
        if (reads.isEmpty()) {
            return Map.of();
        }
        String names = String.join(", ", digests.keyNames());
        String held = "SELECT * FROM (" + session.declare(SqlWithFiles.unionAll(reads)) + ")"
                + (difference == DimensionKeyCache.Difference.UNKNOWN
                        ? ""
                        : " SEMI JOIN " + DimensionKeyCache.CHANGED_KEYS + " USING (" + names + ")");
        return session
                .list(
                        "SELECT period, count(*), array_to_string(min(concat_ws('/', " + names + "), " + KEYS_SHOWN
                                + "), ', ') FROM ("
                                + digests.withDigests(
                                        held,
                                        session.declare(read.joined(join)),
                                        group.get(0).misread())
                                + ") WHERE found IS DISTINCT FROM " + JoinKeyDigests.DIGEST + " GROUP BY period",
                        row -> Map.entry(row.getInt(1), describe(row.getString(3), row.getLong(2))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private String describe(String keys, long count) {
        return join.table() + " changed for " + (count == 1 ? "key " : "keys ") + keys
                + (count > KEYS_SHOWN ? " and " + (count - KEYS_SHOWN) + " more" : "");
    }
}
