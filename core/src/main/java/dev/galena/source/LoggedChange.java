package dev.galena.source;

/**
 * What a table's log says has happened to a period since it was built.
 *
 * @param index the {@link LoggedLocation#index} of the slices that it concerns
 * @param sequence the greatest {@link LoggedLocation#sequence} of the built slices
 * @param cause the commits that changed built rows, for users; empty for {@link Kind#KEPT}
 */
public record LoggedChange(String index, long sequence, Kind kind, String cause) {
    /** What became of the built rows. */
    public enum Kind {
        /** None has changed, though they may lie in other files. Rows may have been added. */
        KEPT,
        /** Some were replaced or rolled back. */
        CHANGED,
        /** Some were deleted, and none were added. */
        DELETED,
        /** Some were deleted, and others were added or may have been replaced. */
        DELETED_AND_CHANGED
    }

    boolean concerns(PeriodFingerprint.Slice slice) {
        return LoggedLocation.parse(slice.location())
                .filter(location -> location.index().equals(index))
                .isPresent();
    }

    /** Whether a listed slice has no rows that came after the build. */
    boolean precedesBuild(PeriodFingerprint.Slice slice) {
        return LoggedLocation.parse(slice.location()).orElseThrow().sequence() <= sequence;
    }
}
