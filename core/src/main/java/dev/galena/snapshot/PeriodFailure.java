package dev.galena.snapshot;

import dev.galena.model.time.PeriodSet;
import dev.galena.sql.GalenaException;
import java.util.Optional;

/** A fault in the data of some periods. The cube's other periods can still be built. */
public final class PeriodFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final PeriodSet periods;
    private final GalenaException fault;
    private final transient Optional<DuplicateKeyCheck.Found> duplicates;

    public PeriodFailure(PeriodSet periods, GalenaException fault) {
        this(periods, fault, Optional.empty());
    }

    PeriodFailure(DuplicateKeyCheck.Found found) {
        this(found.periods(), found.fault(), Optional.of(found));
    }

    private PeriodFailure(PeriodSet periods, GalenaException fault, Optional<DuplicateKeyCheck.Found> duplicates) {
        super(fault);
        this.duplicates = duplicates;
        this.periods = periods;
        this.fault = fault;
    }

    /** One failure for the periods of both, if they have the same cause. */
    public Optional<PeriodFailure> joinedWith(PeriodFailure other) {
        return duplicates
                .flatMap(own -> other.duplicates.flatMap(own::joinedWith))
                .map(PeriodFailure::new);
    }

    public PeriodSet periods() {
        return periods;
    }

    public GalenaException fault() {
        return fault;
    }
}
