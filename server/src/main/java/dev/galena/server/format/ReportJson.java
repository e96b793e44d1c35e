package dev.galena.server.format;

import dev.galena.catalog.Event;
import dev.galena.lifecycle.AuditReport;
import dev.galena.lifecycle.CheckReport;
import dev.galena.lifecycle.PublishReport;
import dev.galena.lifecycle.SegmentListing;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.lifecycle.UpdateReport.Failure;
import dev.galena.model.TimeRange;
import dev.galena.query.execute.AccessCheck;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The JSON of what the commands report. */
public final class ReportJson {
    private ReportJson() {}

    public static JsonObject of(UpdateReport report) {
        JsonObject json = new JsonObject();
        for (Action action : Action.values()) {
            json.put(
                    action.word(),
                    report.items(action),
                    item -> new JsonObject()
                            .put("cube", item.cube())
                            .put(item.range())
                            .put("why", item.why()));
        }
        if (!report.copied().isEmpty()) {
            json.put("copied", report.copied());
        }
        return withFailures(json.put("source_rows_read", report.sourceRowsRead()), report.failures());
    }

    private static JsonObject withFailures(JsonObject json, List<Failure> failures) {
        json.put("failures", failures, failure -> error(failure).put("cube", failure.cube()));
        // Repeats the first failure as "error", where a script finds the failure of any other command.
        failures.stream().findFirst().ifPresent(first -> json.put("error", error(first)));
        return json;
    }

    private static JsonObject error(Failure failure) {
        return JsonObject.of(failure.code(), failure.message());
    }

    public static JsonObject of(SegmentListing listing) {
        return new JsonObject()
                .put("segments", listing.segments(), ReportJson::of)
                .put("gaps", listing.gaps(), JsonObject::of)
                .put("expired", listing.expired(), JsonObject::of);
    }

    private static JsonObject of(SegmentListing.Entry segment) {
        return JsonObject.of(segment.range())
                .put("state", segment.state().word())
                .put("source_rows", segment.sourceRows())
                .put("bytes", segment.bytes())
                .put("stale", segment.stale(), ReportJson::of)
                .put("sealed", segment.sealed(), JsonObject::of)
                .put("frozen", segment.frozen(), JsonObject::of)
                .put("ignored", segment.ignored(), ReportJson::of)
                .put(
                        "damaged",
                        segment.damaged(),
                        damage -> JsonObject.of(damage.range())
                                .put("cause", damage.cause())
                                .put("repairable", damage.repairable()));
    }

    private static JsonObject of(SegmentListing.StalePeriod period) {
        return JsonObject.of(period.range()).put("why", period.why()).put("cause", period.cause());
    }

    public static JsonObject of(AuditReport report) {
        JsonObject json = new JsonObject()
                .put("checked", report.checked())
                .put(
                        "mismatches",
                        report.mismatches(),
                        mismatch -> JsonObject.of(mismatch.range())
                                .put("detail", mismatch.detail())
                                .put("segment", JsonObject.of(mismatch.segment())))
                .put("repaired", report.repaired(), JsonObject::of)
                .put("unverifiable", report.unverifiable(), JsonObject::of)
                .put("stale", report.stale(), JsonObject::of)
                .put("files", report.files())
                .put("widened", report.widened());
        return withFailures(json, report.failures());
    }

    public static JsonObject of(CheckReport report, AccessCheck access) {
        return withFailures(
                new JsonObject()
                        .put("tables", report.tables(), ReportJson::of)
                        .put("cubes", report.cubes(), ReportJson::of)
                        .put("left_behind", report.leftBehind())
                        .put(
                                "slow_rules",
                                access.slowRules(),
                                rule -> new JsonObject()
                                        .put("group", rule.group())
                                        .put("cube", rule.cube())
                                        .put("dimensions", rule.dimensions())),
                failures(report, access));
    }

    /** A fault in an access rule is listed under its group's name. */
    public static List<Failure> failures(CheckReport report, AccessCheck access) {
        return Stream.concat(
                        report.failures().stream(),
                        access.faults().entrySet().stream()
                                .map(fault -> new Failure(
                                        fault.getKey(),
                                        fault.getValue().code(),
                                        fault.getValue().getMessage())))
                .toList();
    }

    private static JsonObject of(CheckReport.TableSummary table) {
        return new JsonObject()
                .put("name", table.name())
                .put("files", table.files())
                .put("bytes", table.bytes())
                .put("columns", table.columns(), JsonObject::of);
    }

    private static JsonObject of(CheckReport.CubeSummary cube) {
        return new JsonObject()
                .put("name", cube.name())
                .put("from", cube.range().flatMap(TimeRange::from))
                .put("to", cube.range().flatMap(TimeRange::to))
                .put("periods", cube.periods())
                .put("source_rows", cube.sourceRows())
                .put("undated_rows", cube.undatedRows())
                .put("dimensions", cube.dimensions())
                .put("measures", cube.measures())
                .put("cuboids", cube.cuboids())
                .put("estimated_bytes", cube.estimatedBytes());
    }

    public static JsonObject history(List<Event> events) {
        return new JsonObject()
                .put(
                        "history",
                        events,
                        event -> new JsonObject()
                                .put("at", event.at())
                                .put("user", event.user())
                                .put("action", event.action())
                                .put(event.range())
                                .put("why", event.why())
                                .put("cause", event.cause())
                                .put("before", numbers(event.before()))
                                .put("after", numbers(event.after())));
    }

    /** Totals are stored as text. Those that are valid JSON numbers are written as numbers. */
    private static JsonObject numbers(Map<String, String> totals) {
        JsonObject json = new JsonObject();
        totals.forEach((name, text) -> json.put(
                name, text.matches("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]\\d{1,3})?") ? new BigDecimal(text) : text));
        return json;
    }

    public static JsonObject of(PublishReport report) {
        return new JsonObject()
                .put("path", report.target().toString())
                .put("columns", report.columns(), JsonObject::of)
                .put("left_out", report.leftOut())
                .put("written", report.written())
                .put("removed", report.removed())
                .put("unchanged", report.unchanged());
    }
}
