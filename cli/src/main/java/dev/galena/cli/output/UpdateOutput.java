package dev.galena.cli.output;

import dev.galena.lifecycle.UpdateReport;
import dev.galena.lifecycle.UpdateReport.Failure;
import dev.galena.lifecycle.UpdateReport.Item;
import dev.galena.model.TimeRange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Prints the report of an update as text. */
public final class UpdateOutput {
    private static final int RANGES_LISTED = 8;

    private UpdateOutput() {}

    public static void print(StandardStreams streams, UpdateReport report, boolean dryRun, Duration elapsed) {
        if (!report.copied().isEmpty()) {
            streams.println((dryRun ? "Would copy changes of " : "Copied changes of ")
                    + String.join(", ", report.copied()) + ".");
        }
        if (report.items().isEmpty()) {
            if (report.failures().isEmpty() && report.copied().isEmpty()) {
                streams.println("Nothing to do.");
            }
            return;
        }
        new TextTable(streams, TextTable.left("cube", dryRun ? "would be" : "action", "range", "why"))
                .print(rows(report, dryRun));
        if (dryRun) {
            streams.println("A dry run: nothing was changed.");
        } else if (report.sourceRowsRead() > 0) {
            streams.println("Read " + HumanUnits.count(report.sourceRowsRead(), "source row") + " in "
                    + HumanUnits.time(elapsed) + ".");
        }
    }

    /** Many ranges with the same cube, action and reason are summarized in one row. A dry run lists them all. */
    private static List<List<Object>> rows(UpdateReport report, boolean dryRun) {
        Map<List<Object>, List<Item>> groups = report.items().stream()
                .collect(Collectors.groupingBy(
                        item -> List.of(
                                item.cube(),
                                item.action(),
                                item.why(),
                                item.range().from().isPresent()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        List<List<Object>> rows = new ArrayList<>();
        for (List<Item> items : groups.values()) {
            if (dryRun || items.size() <= RANGES_LISTED) {
                items.forEach(item -> rows.add(row(item, item.range().toString())));
            } else {
                TimeRange span = new TimeRange(
                        items.get(0).range().from(),
                        items.get(items.size() - 1).range().to());
                rows.add(row(items.get(0), items.size() + " ranges within " + span));
            }
        }
        return rows;
    }

    private static List<Object> row(Item item, String range) {
        return List.of(item.cube(), item.action().word(), range, item.why());
    }

    /** Reports the failures, and returns the exit status. */
    public static int printFailures(StandardStreams streams, List<Failure> failures) {
        streams.flush();
        failures.forEach(failure -> streams.printError("error: " + failure.message()));
        return failures.stream()
                .mapToInt(failure -> ErrorReporter.status(failure.code()))
                .max()
                .orElse(0);
    }
}
