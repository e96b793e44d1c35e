package dev.galena.cli.command;

import dev.galena.cli.demo.DemoFolder;
import dev.galena.cli.demo.DemoTour;
import dev.galena.cli.output.StandardStreams;
import dev.galena.model.Model;
import dev.galena.server.format.JsonObject;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "demo",
        description = "Makes a sample project and shows the whole story, with timings measured then and there.",
        footer = {"  galena demo", "  galena demo bigger --orders 1000000"})
final class DemoCommand extends Subcommand {
    private static final int MIN_ORDERS = 10;
    private static final int MAX_ORDERS = 10_000_000;

    @Parameters(
            arity = "0..1",
            paramLabel = "DIR",
            description = "A new or empty folder, or an earlier demo. Default: galena-demo.")
    private @Nullable Path folder;

    @Option(names = "--orders", paramLabel = "N", description = "Orders a day. Default: ${DEFAULT-VALUE}.")
    private int ordersPerDay = 250_000;

    @Override
    int run(CommandContext context) {
        if (ordersPerDay < MIN_ORDERS || ordersPerDay > MAX_ORDERS) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT, "--orders must be from " + MIN_ORDERS + " to " + MAX_ORDERS + ".");
        }
        Path named = Objects.requireNonNullElse(folder, context.project());
        Path project = named.toString().isEmpty() ? Path.of("galena-demo") : named;
        DemoFolder.prepare(project);
        StandardStreams streams = context.wantsJson() ? StandardStreams.silent() : context.streams();
        JsonObject measurements = new DemoTour(streams, context.updateOptions(), ordersPerDay).run(project);
        if (context.wantsJson()) {
            context.print(measurements);
        }
        String galena = CommandContext.commandLine(project);
        streams.printEscaped("\nThe project is yours to play with. Try:\n");
        Stream.of(
                        "query \"SELECT channel, measure(gmv), measure(uv) FROM sales_cube GROUP BY channel\"",
                        "explain \"SELECT product_id, sum(pay_amount) FROM dwd_fact_orders GROUP BY product_id\"",
                        "segments sales_cube",
                        "history sales_cube")
                .forEach(command -> streams.printEscaped("  " + galena + " " + command));
        streams.printEscaped("\nOr add a dimension to " + project.resolve(Model.FILE_NAME) + ", and sync again.");
        streams.printEscaped("\nTo see the cube in the console, start the server:\n");
        streams.printEscaped("  " + galena + " serve");
        streams.printEscaped("\nThen open http://localhost:7070, and log in as admin with the password that it shows.");
        return 0;
    }
}
