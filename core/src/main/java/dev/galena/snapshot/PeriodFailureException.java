package dev.galena.snapshot;

import dev.galena.model.time.PeriodSet;
import dev.galena.sql.GalenaException;
import java.util.Optional;

/** Thrown when the data of some periods cannot be built. The cube's other periods still can. */
public final class PeriodFailureException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final PeriodSet periods;
    private final GalenaException fault;
    private final transient Optional<DuplicateKeyCheck.Duplicates> duplicates;

    public PeriodFailureException(PeriodSet periods, GalenaException fault) {
        this(periods, fault, Optional.empty());
    }

    PeriodFailureException(DuplicateKeyCheck.Duplicates found) {
        this(found.periods(), found.fault(), Optional.of(found));
    }

    private PeriodFailureException(
            PeriodSet periods, GalenaException fault, Optional<DuplicateKeyCheck.Duplicates> duplicates) {
        super(fault);
        this.duplicates = duplicates;
        this.periods = periods;
        this.fault = fault;
    }

    /** One failure for the periods of both, if they have the same cause. */
    public Optional<PeriodFailureException> mergedWith(PeriodFailureException other) {
        return duplicates
                .flatMap(own -> other.duplicates.flatMap(own::mergedWith))
                .map(PeriodFailureException::new);
    }

    public PeriodSet periods() {
        return periods;
    }

    public GalenaException fault() {
        return fault;
    }
}
