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
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the built periods whose keys now match other rows of a joined table. It reads their stored keys, never fact
 * rows, and caches each result until the table changes again.
 */
final class JoinStalenessChecker {
    private static final int KEYS_SHOWN = 5;

    private final Workspace workspace;
    private final Cube cube;
    private final Join join;
    private final JoinedTable joined;
    private final Function<PeriodSet, JoinedRowSource> rows;
    private final String scope;
    private final Map<String, String> cached;
    private final Map<String, String> results = new HashMap<>();
    private final Map<Integer, String> causes = new HashMap<>();

    /**
     * The result of a period's last check. It is cached as JSON under these names.
     *
     * @param freshAt the latest version of the table at which it was fresh
     * @param checkedAt the version of the table at the last check
     * @param cause why it was stale then; empty if it was fresh
     */
    record CheckResult(String freshAt, String checkedAt, String cause) {}

    /** The {@code keys} are those of each layer that holds the period. All have the same attributes. */
    private record PendingCheck(
            int period, String key, List<JoinKeys> keys, String freshAt, String version, boolean misread) {
        List<String> attributes() {
            return keys.get(0).attributes();
        }

        Stream<StoredFile> files() {
            return keys.stream().flatMap(own -> Stream.of(own.matched(), own.unmatched()));
        }
    }

    JoinStalenessChecker(
            Workspace workspace, Cube cube, Join join, JoinedTable joined, Function<PeriodSet, JoinedRowSource> rows) {
        this.workspace = workspace;
        this.cube = cube;
        this.join = join;
        this.joined = joined;
        this.rows = rows;
        scope = "verdicts/" + Digests.name(Sql.fold(cube.name()), join.id());
        cached = workspace.catalog().metadataStore().load(scope);
    }

    /** The candidate periods that are stale, each with the cause. */
    Map<Integer, String> changedPeriods(List<Segment> segments, PeriodSet candidates) {
        List<PendingCheck> pendingChecks = new ArrayList<>();
        for (Segment segment : segments) {
            Map<Integer, List<JoinKeys>> keysByPeriod = new TreeMap<>();
            for (SegmentPart part : SegmentPart.restrict(segment.partsAndAppends(), candidates)) {
                part.layer()
                        .keysOf(join.id())
                        .ifPresent(keys -> part.periods()
                                .periods()
                                .forEach(period -> keysByPeriod
                                        .computeIfAbsent(period, absent -> new ArrayList<>())
                                        .add(keys)));
            }
            keysByPeriod.forEach((period, keys) -> pendingCheck(
                            period, Objects.requireNonNull(segment.periods().get(period)), keys)
                    .ifPresent(pendingChecks::add));
        }
        boolean isSnapshotJoin = !join.snapshotKeys().isEmpty();
        pendingChecks.stream()
                .collect(Collectors.groupingBy(pendingCheck -> List.of(
                        pendingCheck.attributes(),
                        isSnapshotJoin ? "" : pendingCheck.freshAt(),
                        pendingCheck.misread())))
                .values()
                .forEach(group -> checkUnlessDamaged(group, isSnapshotJoin));
        Set<String> obsolete = new HashSet<>(cached.keySet());
        obsolete.removeAll(results.keySet());
        results.entrySet().removeAll(cached.entrySet());
        workspace.catalog().metadataStore().update(scope, results, obsolete);
        return causes;
    }

    /**
     * The check that a period needs. Absent if the table is unchanged, or if a cached result applies, which is then
     * recorded.
     */
    private Optional<PendingCheck> pendingCheck(int period, BuiltPeriod built, List<JoinKeys> keys) {
        boolean misread = joined.wasMisread(built, keys.get(0));
        // If an earlier release misread the table, the period was not built from any real version of it.
        String builtAt = misread
                ? ""
                : Objects.requireNonNull(built.joins().get(join.id())).version();
        String version = joined.input(period).version();
        if (version.equals(builtAt)) {
            return Optional.empty();
        }
        // An append keeps the build's id, but brings keys that no earlier check has seen.
        String key = String.join(
                "/",
                built.build(),
                Integer.toString(period),
                Long.toString(built.facts().digest()),
                builtAt);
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

    /** A period whose key files are damaged counts as stale. Throwing would stop the audit that can repair it. */
    private void checkUnlessDamaged(List<PendingCheck> group, boolean isSnapshotJoin) {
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
            check(intact, isSnapshotJoin);
        }
    }

    private void check(List<PendingCheck> group, boolean isSnapshotJoin) {
        List<String> attributes = group.get(0).attributes();
        Optional<String> missing = attributes.stream()
                .filter(name -> join.schema().find(name).isEmpty())
                .findFirst();
        if (missing.isPresent()) {
            group.forEach(pendingCheck ->
                    causes.put(pendingCheck.period(), join.table() + " has lost its column " + missing.get()));
            return;
        }
        JoinKeyDigests digests = new JoinKeyDigests(cube.star(), join, attributes, workspace.engine());
        JoinedRowSource joinedRows =
                rows.apply(PeriodSet.of(group.stream().map(PendingCheck::period).toList()));
        Map<Integer, String> changed = new HashMap<>();
        try (Session session = workspace.engine().session()) {
            DimensionKeyCache keyCache = new DimensionKeyCache(workspace, session, digests, cube, join, attributes);
            DimensionKeyCache.Difference difference = isSnapshotJoin
                    ? DimensionKeyCache.Difference.UNKNOWN
                    : keyCache.compare(
                            group.get(0).freshAt(), joined.table().version(), session.declare(joinedRows.joined(join)));
            if (difference != DimensionKeyCache.Difference.NONE) {
                changed.putAll(compare(session, digests, group, joinedRows, difference));
            }
            SourceReadRetry.requireUnchanged(Map.of(joined.table(), joinedRows.files(join)));
            keyCache.save();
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
            JoinedRowSource joinedRows,
            DimensionKeyCache.Difference difference) {
        List<SqlWithFiles> reads = new ArrayList<>();
        boolean onlyUnmatched = difference == DimensionKeyCache.Difference.ADDED_KEYS && digests.matchesAtMostOneKey();
        Map<JoinKeys, List<Integer>> periodsByKeys = new HashMap<>();
        group.forEach(pendingCheck -> pendingCheck
                .keys()
                .forEach(keys -> periodsByKeys
                        .computeIfAbsent(keys, absent -> new ArrayList<>())
                        .add(pendingCheck.period())));
        periodsByKeys.forEach((keys, periods) -> {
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
                                + PeriodSet.of(periods).sqlContains(StoredColumn.PERIOD.name())));
            }
        });
        if (reads.isEmpty()) {
            return Map.of();
        }
        String names = String.join(", ", digests.keyNames());
        // A key that several layers of a period hold would have a multiple of its digest.
        boolean layered =
                group.stream().anyMatch(pendingCheck -> pendingCheck.keys().size() > 1);
        String storedKeys = "SELECT " + (layered ? "DISTINCT " : "") + "* FROM ("
                + session.declare(SqlWithFiles.unionAll(reads)) + ")"
                + (difference == DimensionKeyCache.Difference.UNKNOWN
                        ? ""
                        : " SEMI JOIN " + DimensionKeyCache.CHANGED_KEYS + " USING (" + names + ")");
        return session
                .list(
                        "SELECT period, count(*), array_to_string(min(concat_ws('/', " + names + "), " + KEYS_SHOWN
                                + "), ', ') FROM ("
                                + digests.withDigests(
                                        storedKeys,
                                        session.declare(joinedRows.joined(join)),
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
