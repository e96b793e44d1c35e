package dev.galena.cli.command;

import dev.galena.cli.output.TextTable;
import dev.galena.server.audit.AuditFilter;
import dev.galena.server.audit.AuditLog;
import dev.galena.server.format.JsonObject;
import dev.galena.server.format.ValueFormatter;
import dev.galena.server.project.ServerStore;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "audit-log",
        description = "Shows the server's latest logins, refusals, statements and changes.",
        footer = {"  galena audit-log --user ann --event statement", "  galena audit-log --event refusal --limit 20"})
final class AuditLogCommand extends Subcommand {
    private static final List<String> COLUMNS = List.of("time", "event", "user");

    @Option(names = "--user", paramLabel = "NAME", description = "Only this user's entries.")
    private @Nullable String user;

    @Option(names = "--event", paramLabel = "EVENT", description = "Only this event, such as login or statement.")
    private @Nullable String event;

    @Option(names = "--before", paramLabel = "TIME", description = "Only entries before a time, with its zone.")
    private @Nullable String before;

    @Option(names = "--limit", paramLabel = "N", description = "How many entries. Default: ${DEFAULT-VALUE}.")
    private int limit = AuditFilter.DEFAULT_LIMIT;

    @Override
    int run(CommandContext context) {
        AuditFilter filter = new AuditFilter(
                Optional.ofNullable(user),
                Optional.ofNullable(event),
                Optional.ofNullable(before).map(AuditFilter::parseTime),
                limit);
        List<JsonObject> entries;
        try (ServerStore store = ServerStore.of(context.project())) {
            entries =
                    new ArrayList<>(new AuditLog(store, Clock.systemUTC(), context.streams()::printError).read(filter));
        }
        if (context.wantsJson()) {
            context.print(new JsonObject().put("entries", entries));
        } else if (entries.isEmpty()) {
            context.streams().println("No such entries.");
        } else {
            // A terminal shows the end of the output.
            Collections.reverse(entries);
            new TextTable(context.streams(), TextTable.left("time", "event", "user", "details"))
                    .print(entries.stream().map(AuditLogCommand::row).toList());
        }
        return 0;
    }

    private static List<Object> row(JsonObject entry) {
        List<Object> cells = new ArrayList<>();
        COLUMNS.forEach(
                name -> cells.add(Objects.requireNonNullElse(entry.fields().get(name), "")));
        cells.add(entry.fields().entrySet().stream()
                .filter(field -> !COLUMNS.contains(field.getKey()) && field.getValue() != null)
                .map(field -> field.getKey() + "=" + ValueFormatter.text(field.getValue()))
                .collect(Collectors.joining(" ")));
        return cells;
    }
}
