package dev.galena.model;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Locale;

/** When a server runs a task: five cron fields, on the wall clock of the model's zone. */
public record CronSchedule(String cron) {
    /** What can be scheduled. */
    public enum Task {
        SYNC,
        MERGE,
        AUDIT;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * Whether the schedule names a day that exists.
     *
     * @throws IllegalArgumentException if the fields are not valid cron
     */
    public boolean everRuns() {
        return times().nextExecution(Instant.EPOCH.atZone(ZoneOffset.UTC)).isPresent();
    }

    /**
     * The first run after an instant. A time that daylight saving skips runs an hour late. One that it repeats runs
     * once.
     */
    public Instant next(Instant after, ZoneId zone) {
        ExecutionTime times = times();
        ZonedDateTime wall = LocalDateTime.ofInstant(after, zone).atZone(ZoneOffset.UTC);
        while (true) {
            wall = times.nextExecution(wall).orElseThrow();
            Instant run = wall.withZoneSameLocal(zone).toInstant();
            if (run.isAfter(after)) {
                return run;
            }
        }
    }

    private ExecutionTime times() {
        return ExecutionTime.forCron(
                new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX)).parse(cron));
    }
}
