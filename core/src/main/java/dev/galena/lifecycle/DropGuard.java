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
    /** Periods that could not be rebuilt after a drop, and the reason as a clause for the message. */
    private record Risk(PeriodSet periods, String cause) {}

    private DropGuard() {}

    /** Call it under the cube's lock, because the source may have been deleted since the user saw a dry run. */
    static void requireSafeOrConfirmed(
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
                            + howToConfirm(timeline, sealed));
        }
        PeriodSet built = PeriodSet.unionOf(state.segments().stream().map(Segment::builtPeriods))
                .intersect(unconfirmed);
        // A cube that is no longer in the model is not checked: removing it there and dropping it is confirmation
        // enough.
        Optional<Risk> risk = workspace
                .model()
                .cube(cube)
                .filter(definition -> !built.isEmpty())
                .flatMap(definition -> findRisk(workspace, definition, built));
        if (risk.isPresent()) {
            PeriodSet periods = risk.get().periods();
            throw new GalenaException(
                    ErrorCode.SOURCE_VANISHED,
                    cube + " may hold the only copy of " + timeline.format(periods) + ", because "
                            + risk.get().cause() + ". " + howToConfirm(timeline, periods));
        }
    }

    private static String howToConfirm(Timeline timeline, PeriodSet periods) {
        return "To drop it all the same, pass " + ConfirmedRanges.asCommandOption(timeline, periods) + " or --force.";
    }

    private static Optional<Risk> findRisk(Workspace workspace, CubeDefinition cube, PeriodSet built) {
        try {
            return LatestSnapshot.read(workspace, snapshot -> {
                CubeStatus status = snapshot.status(cube);
                return status.segmentsOnOtherAxis().isEmpty()
                        ? vanishedPeriods(status, built)
                        : lostInputs(snapshot, status, built);
            });
        } catch (GalenaException fault) {
            if (fault.code() == ErrorCode.CANCELLED) {
                throw fault;
            }
            return Optional.of(new Risk(built, "its source cannot be checked (" + fault.getMessage() + ")"));
        }
    }

    private static Optional<Risk> vanishedPeriods(CubeStatus status, PeriodSet built) {
        PeriodSet vanished = status.vanished().union(status.frozen()).intersect(built);
        return vanished.isEmpty()
                ? Optional.empty()
                : Optional.of(new Risk(
                        vanished,
                        "its source has vanished ("
                                + status.period(vanished.span().from()).cause() + ")"));
    }

    /**
     * Periods built under other time settings cannot be compared with the source one by one, so this checks that the
     * files they were built from still exist.
     */
    private static Optional<Risk> lostInputs(Snapshot snapshot, CubeStatus status, PeriodSet built) {
        List<Segment> segments = status.segmentsOnOtherAxis().stream()
                .filter(segment -> built.overlaps(segment.range()))
                .toList();

        return LostInputCheck.describeLoss(segments, status, LostInputCheck.joinedFileHashes(snapshot, status))
                .map(loss -> new Risk(built, loss));
    }
}
