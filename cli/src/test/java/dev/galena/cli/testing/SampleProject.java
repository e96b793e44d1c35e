package dev.galena.cli.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A project of three days, small enough to add up by eye. */
public record SampleProject(Path folder) {
    public static final String BY_CITY = "SELECT city, sum(amount) AS gmv FROM orders GROUP BY city ORDER BY city";

    public static SampleProject create(Path folder) throws IOException {
        Files.createDirectories(folder.resolve("orders"));
        Files.writeString(folder.resolve("galena.yaml"), """
                tables:
                  orders:
                    path: orders
                    columns: {amount: "DECIMAL(9,2)"}
                cubes:
                  sales:
                    from: orders o
                    time: o.dt
                    dimensions: [o.city]
                    measures:
                      gmv: sum(o.amount)
                    cuboids: all
                    merge: []
                """);
        SampleProject shop = new SampleProject(folder);
        shop.write(1, "杭州,1.25", "Oslo,2.00");
        shop.write(2, "杭州,10.25");
        shop.write(3, "Oslo,100.00");
        return shop;
    }

    public Path file(int day) {
        return folder.resolve("orders/" + day + ".csv");
    }

    public void write(int day, String... rows) throws IOException {
        Files.writeString(
                file(day),
                Stream.of(rows)
                        .map(row -> "2024-01-0" + day + "," + row + "\n")
                        .collect(Collectors.joining("", "dt,city,amount\n", "")));
    }

    public CommandResult run(String... arguments) {
        return CommandResult.of(
                "",
                Stream.concat(Stream.of("-C", folder.toString()), Stream.of(arguments))
                        .toArray(String[]::new));
    }

    public CommandResult runJson(String... arguments) {
        return run(Stream.concat(Stream.of(arguments), Stream.of("--format", "json"))
                .toArray(String[]::new));
    }
}
