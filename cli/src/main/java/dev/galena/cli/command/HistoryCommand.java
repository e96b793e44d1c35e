package dev.galena.cli.command;

import dev.galena.catalog.Event;
import dev.galena.cli.output.TextTable;
import dev.galena.server.format.ReportJson;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "history",
        description = "Lists each change to a cube: when, by whom, why, and the totals before and after.",
        footer = "  galena history sales_cube | grep '\\[2024-01-10'")
final class HistoryCommand extends Subcommand {
    @Parameters(paramLabel = "CUBE", description = "The cube's name.")
    private String cube;

    @Override
    int run(CommandContext context) {
        List<Event> events = context.withProject(galena -> galena.history(cube));
        if (context.wantsJson()) {
            context.print(ReportJson.history(events));
        } else if (events.isEmpty()) {
            context.streams().println("No changes yet.");
        } else {
            new TextTable(context.streams(), TextTable.left("at", "user", "action", "range", "why", "totals", "cause"))
                    .print(events.stream()
                            .map(event -> List.of(
                                    event.at(),
                                    event.user().orElse(""),
                                    event.action(),
                                    event.range(),
                                    event.why(),
                                    totals(event),
                                    event.cause()))
                            .toList());
        }
        return 0;
    }

    /** Describes the totals that the event changed. */
    private static String totals(Event event) {
        return Stream.concat(event.after().keySet().stream(), event.before().keySet().stream())
                .distinct()
                .filter(name ->
                        !Objects.equals(event.before().get(name), event.after().get(name)))
                .map(name -> name + " "
                        + (event.before().isEmpty() ? "" : event.before().getOrDefault(name, "none") + " -> ")
                        + event.after().getOrDefault(name, "none"))
                .collect(Collectors.joining(", "));
    }
}
