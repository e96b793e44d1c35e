package dev.galena.cli.command;

import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TextTable;
import dev.galena.lifecycle.SegmentListing;
import dev.galena.server.format.ReportJson;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "segments",
        description = "Lists a cube's segments, with stale, frozen and damaged periods, and gaps.",
        footer = "  galena segments sales_cube")
final class SegmentsCommand extends Subcommand {
    private static final int PERIODS_SHOWN = 20;

    @Parameters(paramLabel = "CUBE", description = "The cube's name.")
    private String cube;

    @Override
    int run(CommandContext context) {
        SegmentListing listing = context.withProject(galena -> galena.segments(cube));
        if (context.wantsJson()) {
            context.print(ReportJson.of(listing));
        } else {
            print(context.streams(), listing);
        }
        return 0;
    }

    private static void print(StandardStreams streams, SegmentListing listing) {
        if (listing.segments().isEmpty()) {
            streams.println("No segments. `galena sync` builds them.");
        } else {
            new TextTable(streams, TextTable.left("range", "state"), TextTable.right("source rows", "size"))
                    .print(listing.segments().stream()
                            .map(segment -> List.of(
                                    segment.range(),
                                    segment.state().word(),
                                    HumanUnits.count(segment.sourceRows()),
                                    HumanUnits.bytes(segment.bytes())))
                            .toList());
        }
        printLimited(
                streams,
                "Damaged: ",
                listing.segments().stream()
                        .flatMap(segment -> segment.damaged().stream())
                        .map(damage -> damage.range() + ", "
                                + (damage.repairable() ? "until the next sync" : "and its source is gone") + ": "
                                + damage.cause())
                        .toList());
        printLimited(streams, "Stale: ", changes(listing, SegmentListing.Entry::stale));
        listing.segments().stream()
                .filter(segment -> segment.state() != SegmentListing.State.SEALED)
                .flatMap(segment -> segment.sealed().stream())
                .forEach(range -> streams.println("Sealed: " + range));
        printLimited(
                streams,
                "Frozen: ",
                listing.segments().stream()
                        .flatMap(segment -> segment.frozen().stream())
                        .map(range -> range + ", of which the cube has the only whole copy")
                        .toList());
        printLimited(streams, "Ignored, since it is frozen: ", changes(listing, SegmentListing.Entry::ignored));
        listing.gaps().forEach(range -> streams.println("Not built: " + range));
        listing.expired().forEach(range -> streams.println("Past retention: " + range));
    }

    private static List<String> changes(
            SegmentListing listing, Function<SegmentListing.Entry, List<SegmentListing.StalePeriod>> kind) {
        return listing.segments().stream()
                .flatMap(segment -> kind.apply(segment).stream())
                .map(period ->
                        period.range() + ", " + period.why() + (period.cause().isEmpty() ? "" : ": " + period.cause()))
                .toList();
    }

    private static void printLimited(StandardStreams streams, String label, List<String> lines) {
        lines.stream().limit(PERIODS_SHOWN).forEach(line -> streams.printEscaped(label + line));
        if (lines.size() > PERIODS_SHOWN) {
            streams.println(label + (lines.size() - PERIODS_SHOWN) + " more; --format json lists all.");
        }
    }
}
