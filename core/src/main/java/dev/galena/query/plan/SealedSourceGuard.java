package dev.galena.query.plan;

import dev.galena.catalog.BuiltPeriod;
import dev.galena.catalog.CubeState;
import dev.galena.model.Cube;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Join;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.query.analyze.FactTableResolver;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.PeriodStatus;
import dev.galena.snapshot.SealedFactTableCheck;
import dev.galena.snapshot.Snapshot;
import dev.galena.source.PeriodFingerprint.Slice;
import dev.galena.source.Table;
import dev.galena.source.TableLocations;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Prevents a query from silently leaving out rows that the source has lost and a frozen period holds. A cube with such
 * periods is called a holder. A joined table's <em>snapshot</em> is its rows for one period, as in a dimension table
 * that is exported daily.
 */
public final class SealedSourceGuard {
    private final Snapshot snapshot;
    private final PeriodSelector selector;
    private final Set<String> statementTables;

    /** The frozen periods of one cube that hold rows which a table has lost, with the slices of those rows. */
    private record Loss(CubeStatus holder, Map<Integer, List<Slice>> slices) {}

    /**
     * {@code statementTables} are the tables that the statement mentions. A joined table's lost snapshot matters only
     * if it is one of them.
     */
    SealedSourceGuard(Snapshot snapshot, PeriodSelector selector, Set<String> statementTables) {
        this.snapshot = snapshot;
        this.selector = selector;
        this.statementTables = statementTables;
    }

    /**
     * Whether the guard might refuse a cube's answer for some range, because another cube holds lost rows or a joined
     * table has lost rows.
     */
    public static boolean mayRefuse(CubeStatus status, List<Join> joins, Snapshot snapshot) {
        String factTable = status.cube().star().factTable();
        List<CubeStatus> others = holders(factTable, snapshot).stream()
                .filter(holder -> !isSame(holder, status))
                .toList();
        return !losses(factTable, others, snapshot).isEmpty()
                || joins.stream()
                        .anyMatch(join -> !losses(join.table(), snapshot).isEmpty())
                || (!joins.isEmpty()
                        && !withSameFactTable(factTable, others, snapshot).isEmpty());
    }

    /**
     * A sentence that names the sealed range which this read would leave out; empty if there is none, or if the plan's
     * cube holds those rows too. It throws for sealed data that cannot be compared with its source, since no other plan
     * would help.
     */
    Optional<String> violation(SourceTableReads.Read read, Optional<BlockPlan> plan) {
        List<CubeStatus> holders = holders(read.table(), snapshot);
        for (Loss loss : losses(read.table(), holders, snapshot)) {
            CubeStatus holder = loss.holder();
            PeriodSet missed = PeriodSet.of(loss.slices().keySet())
                    .minus(plan.map(own -> periodsAnswered(loss, own)).orElse(PeriodSet.EMPTY));
            if (!missed.isEmpty()) {
                missed = missed.intersect(selector.select(holder, read.timeConditions(holder.cube(), snapshot))
                        .any());
            }
            if (!missed.isEmpty()) {
                return Optional.of(describe(holder, missed));
            }
        }
        return lostSnapshot(read, holders, plan).or(() -> plan.flatMap(this::lostInJoinedTable));
    }

    private static List<Loss> losses(String tableName, Snapshot snapshot) {
        return losses(tableName, holders(tableName, snapshot), snapshot);
    }

    private static List<Loss> losses(String tableName, List<CubeStatus> holders, Snapshot snapshot) {
        List<Loss> losses = new ArrayList<>();
        for (CubeStatus holder : holders) {
            Map<Integer, List<Slice>> slices =
                    LostFileResolver.slicesLostBy(snapshot.source().table(tableName), holder, snapshot);
            if (!slices.isEmpty()) {
                losses.add(new Loss(holder, slices));
            }
        }
        return losses;
    }

    /** The cubes with frozen periods that may have been built from a table's files. */
    private static List<CubeStatus> holders(String tableName, Snapshot snapshot) {
        SealedFactTableCheck.requireNoOrphanMayCover(snapshot.model(), snapshot.catalog(), tableName);
        List<CubeStatus> holders = new ArrayList<>();
        for (CubeDefinition definition : snapshot.model().cubes()) {
            CubeState state = snapshot.catalog().cube(definition.name());
            if (state.settings().sealed().isEmpty()) {
                continue;
            }
            Table table = snapshot.source().table(tableName);
            LostFileResolver.Overlap overlap = LostFileResolver.overlap(
                    snapshot.model(), state, FactTableResolver.of(definition, snapshot), table);
            try {
                if (overlap != LostFileResolver.Overlap.UNRELATED) {
                    CubeStatus status = snapshot.status(definition);
                    if (!status.frozen().isEmpty()) {
                        holders.add(status);
                    }
                }
            } catch (GalenaException fault) {
                if (isTransient(fault.code())) {
                    throw fault;
                }
                if (overlap == LostFileResolver.Overlap.OVERLAPPING) {
                    throw fault.code() == ErrorCode.SEALED
                            ? fault
                            : SealedFactTableCheck.unreadableCubeError(state, tableName, fault);
                }
            }
        }
        return holders;
    }

    /** The holders whose fact table overlaps a table's location. */
    private static List<CubeStatus> withSameFactTable(String tableName, List<CubeStatus> holders, Snapshot snapshot) {
        return holders.stream()
                .filter(holder -> TableLocations.overlap(
                        snapshot.model(), holder.cube().star().factTable(), tableName))
                .toList();
    }

    private static boolean isTransient(ErrorCode code) {
        return code == ErrorCode.CANCELLED || code == ErrorCode.TIMED_OUT || code == ErrorCode.SOURCE_CHANGING;
    }

    /**
     * The lost periods that the plan's cube can answer for. If that cube holds such a period but the plan does not read
     * it, the check of that cube's own lost files refuses the plan.
     */
    private PeriodSet periodsAnswered(Loss loss, BlockPlan plan) {
        return isSame(loss.holder(), plan.status())
                ? plan.fromCube()
                : LostFileResolver.copiedIn(plan.status(), loss.holder(), loss.slices(), snapshot.model());
    }

    /**
     * Checks for periods that froze because a joined table's snapshot was lost. Their fact rows all exist, but joining
     * them no longer gives what the cube holds.
     */
    private Optional<String> lostSnapshot(
            SourceTableReads.Read read, List<CubeStatus> holders, Optional<BlockPlan> plan) {
        for (CubeStatus holder : withSameFactTable(read.table(), holders, snapshot)) {
            Cube cube = holder.cube();
            List<String> joined = cube.storedJoins().stream()
                    .map(Join::table)
                    .filter(table -> statementTables.stream()
                            .anyMatch(tableName -> TableLocations.overlap(snapshot.model(), tableName, table)))
                    .toList();
            if (joined.isEmpty()) {
                continue;
            }
            PeriodSet answered = plan.filter(own -> own.status()
                            .cube()
                            .time()
                            .definition()
                            .equals(cube.time().definition()))
                    .map(own -> own.fromCube().intersect(own.status().frozen()))
                    .orElse(PeriodSet.EMPTY);
            PeriodSet missed = holder.where(period -> period.frozen()
                            && period.change().lost().isEmpty()
                            && joined.stream().anyMatch(period.changedTables()::contains))
                    .minus(answered)
                    .intersect(selector.select(holder, read.timeConditions(cube, snapshot))
                            .any());
            if (!missed.isEmpty()) {
                return Optional.of(describe(holder, missed));
            }
        }
        return Optional.empty();
    }

    /**
     * Checks the tables that the plan's cube joins. A cube is rebuilt when they change, so it lacks any rows that they
     * have lost.
     */
    private Optional<String> lostInJoinedTable(BlockPlan plan) {
        for (Join join : plan.planner().requiredColumns().joins()) {
            for (Loss loss : losses(join.table(), snapshot)) {
                PeriodSet lost = PeriodSet.of(loss.slices().keySet());
                if (join.snapshotKeys().isEmpty() || readsLostSnapshot(plan, join, loss.holder(), lost)) {
                    return Optional.of(describe(loss.holder(), lost));
                }
            }
        }
        return Optional.empty();
    }

    /**
     * Whether the plan needs a lost snapshot of a joined table. Each period reads only its own snapshot, which is
     * complete if the period froze with it or if the loss is at another time.
     */
    private static boolean readsLostSnapshot(BlockPlan plan, Join join, CubeStatus holder, PeriodSet lost) {
        CubeStatus own = plan.status();
        Timeline ours = own.cube().timeline();
        Timeline theirs = holder.cube().timeline();
        return plan.fromCube().union(plan.choice().fromSource()).minus(PeriodSet.UNDATED).periods().stream()
                .anyMatch(period -> {
                    PeriodStatus status = own.period(period);
                    Optional<BuiltPeriod.JoinInput> input = status.frozen()
                            ? status.built().map(built -> built.joins().get(join.id()))
                            : Optional.of(own.joinInput(join, period));
                    PeriodRange same = new PeriodRange(
                            theirs.periodOf(ours.start(period)),
                            theirs.periodOf(ours.start(period + 1).minusNanos(1)) + 1);
                    return input.filter(read -> !read.snapshot().isEmpty()).isEmpty()
                            || (!status.frozen() && lost.overlaps(same));
                });
    }

    private static boolean isSame(CubeStatus one, CubeStatus other) {
        return one.cube().name().equals(other.cube().name());
    }

    private static String describe(CubeStatus holder, PeriodSet periods) {
        PeriodSet wrong = periods.minus(holder.served());
        return holder.cube().timeline().format(periods) + " is sealed in "
                + holder.cube().name() + ", and its source has gone, so only that cube can answer for it."
                + (wrong.isEmpty()
                        ? ""
                        : " An audit has found wrong values in it. Restore the warehouse from a backup.")
                + narrowedTypeHint(holder, periods);
    }

    /** An inferred type narrows when the only files that needed the wider one are deleted. */
    private static String narrowedTypeHint(CubeStatus status, PeriodSet lost) {
        return status.segments().stream()
                .flatMap(segment -> segment.parts().stream())
                .filter(part -> part.periods().overlaps(lost))
                .flatMap(part -> status.layout().columns().stream()
                        .flatMap(column -> part
                                .layer()
                                .column(column.definition())
                                .filter(held -> !held.canBeReadAs(column))
                                .map(held -> " It holds values as " + held.type() + " that the remaining files make "
                                        + column.type()
                                        + ". To use them, declare the table's former types under `columns`.")
                                .stream()))
                .findFirst()
                .orElse("");
    }
}
