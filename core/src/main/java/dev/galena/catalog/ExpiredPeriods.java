package dev.galena.catalog;

import dev.galena.model.Cube;
import dev.galena.model.time.CalendarAge;
import dev.galena.model.time.PeriodSet;
import java.time.Duration;
import java.util.Optional;

/** The periods that retention has left out of a cube, and the settings under which it did. */
public record ExpiredPeriods(Segment.Axis axis, CalendarAge retention, PeriodSet periods) {

    /** Absent if there is nothing to record. */
    public static Optional<ExpiredPeriods> of(Cube cube, PeriodSet periods) {
        return cube.definition()
                .policy()
                .retention()
                .filter(retention -> !periods.isEmpty())
                .map(retention -> new ExpiredPeriods(Segment.Axis.of(cube.time()), retention, periods));
    }

    /**
     * Whether the record still applies. Changing the time settings, or lengthening the retention, brings the periods
     * back.
     */
    public boolean isValidFor(Cube cube) {
        return axis.equals(Segment.Axis.of(cube.time()))
                && cube.definition()
                        .policy()
                        .retention()
                        .filter(current -> length(current).compareTo(length(retention)) <= 0)
                        .isPresent();
    }

    private static Duration length(CalendarAge age) {
        return age.unit().getDuration().multipliedBy(age.amount());
    }
}
