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

/** An update's report, as text. */
public final class UpdateOutput {
    private static final int RANGES_LISTED = 8;

    private UpdateOutput() {}

    public static void print(StandardStreams standardStreams, UpdateReport report, boolean dryRun, Duration elapsed) {
        if (report.items().isEmpty()) {
            if (report.failures().isEmpty()) {
                standardStreams.println("Nothing to do.");
            }
            return;
        }
        new TextTable(standardStreams, TextTable.left("cube", dryRun ? "would be" : "action", "range", "why"))
                .print(rows(report, dryRun));
        if (dryRun) {
            standardStreams.println("A dry run: nothing was changed.");
        } else if (report.sourceRowsRead() > 0) {
            standardStreams.println("Read " + HumanUnits.count(report.sourceRowsRead(), "source row") + " in "
                    + HumanUnits.time(elapsed) + ".");
        }
    }

    /** Many ranges that were treated alike make one row, unless the plan itself was asked for. */
    private static List<List<Object>> rows(UpdateReport report, boolean dryRun) {
        Map<List<Object>, List<Item>> alike = report.items().stream()
                .collect(Collectors.groupingBy(
                        item -> List.of(
                                item.cube(),
                                item.action(),
                                item.why(),
                                item.range().from().isPresent()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        List<List<Object>> rows = new ArrayList<>();
        for (List<Item> items : alike.values()) {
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
    public static int warn(StandardStreams standardStreams, List<Failure> failures) {
        standardStreams.flush();
        failures.forEach(failure -> standardStreams.warn("error: " + failure.message()));
        return failures.stream()
                .mapToInt(failure -> ErrorReporter.status(failure.code()))
                .max()
                .orElse(0);
    }
}
