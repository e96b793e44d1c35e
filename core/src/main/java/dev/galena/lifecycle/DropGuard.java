package dev.galena.lifecycle;

import dev.galena.catalog.CubeState;
import dev.galena.catalog.Segment;
import dev.galena.model.CubeDefinition;
import dev.galena.model.time.PeriodRange;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.List;
import java.util.Optional;

/** Refuses to drop what may be the only copy, unless the user has confirmed those periods. */
final class DropGuard {
    /** Periods that could not be built again, with a clause that says why. */
    private record Risk(PeriodSet periods, String cause) {}

    private DropGuard() {}

    /** Call it under the cube's lock: the source may have gone since the user saw a plan. */
    static void require(
            Workspace workspace,
            String cube,
            CubeState state,
            Timeline timeline,
            PeriodRange range,
            UpdateOptions options) {
        PeriodSet unconfirmed = PeriodSet.of(range).minus(options.droppable(timeline));
        PeriodSet sealed = state.settings().sealed().intersect(unconfirmed);
        if (!sealed.isEmpty()) {
            throw new GalenaException(
                    ErrorCode.SEALED,
                    timeline.format(sealed) + " of " + cube + " is sealed, and may be the only copy. "
                            + wayOut(timeline, sealed));
        }
        PeriodSet built = PeriodSet.unionOf(state.segments().stream().map(Segment::builtPeriods))
                .intersect(unconfirmed);
        // Whoever takes a cube out of the model and then drops it has asked twice.
        Optional<Risk> risk = workspace
                .model()
                .cube(cube)
                .filter(definition -> !built.isEmpty())
                .flatMap(definition -> assess(workspace, definition, built));
        if (risk.isPresent()) {
            PeriodSet periods = risk.get().periods();
            throw new GalenaException(
                    ErrorCode.SOURCE_VANISHED,
                    cube + " may hold the only copy of " + timeline.format(periods) + ", because "
                            + risk.get().cause() + ". " + wayOut(timeline, periods));
        }
    }

    private static String wayOut(Timeline timeline, PeriodSet periods) {
        return "To drop it all the same, pass " + ConfirmedRanges.option(timeline, periods) + " or --force.";
    }

    private static Optional<Risk> assess(Workspace workspace, CubeDefinition cube, PeriodSet built) {
        try {
            return LatestSnapshot.read(workspace, snapshot -> {
                CubeStatus status = snapshot.status(cube);
                return status.segmentsOnOtherAxis().isEmpty()
                        ? vanished(status, built)
                        : lostInputs(snapshot, status, built);
            });
        } catch (GalenaException fault) {
            if (fault.code() == ErrorCode.CANCELLED) {
                throw fault;
            }
            return Optional.of(new Risk(built, "its source cannot be checked (" + fault.getMessage() + ")"));
        }
    }

    private static Optional<Risk> vanished(CubeStatus status, PeriodSet built) {
        PeriodSet vanished = status.vanished().union(status.frozen()).intersect(built);
        return vanished.isEmpty()
                ? Optional.empty()
                : Optional.of(new Risk(
                        vanished,
                        "its source has vanished ("
                                + status.period(vanished.span().from()).cause() + ")"));
    }

    /** Periods under other time settings cannot be compared one by one, so the files that they came from decide. */
    private static Optional<Risk> lostInputs(Snapshot snapshot, CubeStatus status, PeriodSet built) {
        List<Segment> segments = status.segmentsOnOtherAxis().stream()
                .filter(segment -> built.overlaps(segment.range()))
                .toList();

        return RebuildCheck.find(segments, status, RebuildCheck.joinedFileHashes(snapshot, status))
                .map(loss -> new Risk(built, loss));
    }
}
