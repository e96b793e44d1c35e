package dev.galena.server.testing;

import dev.galena.server.auth.Role;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A server with access rules. The reader eve sees the east's orders without their emails, and no salaries. */
public record RuledShop(ServerFixture server) implements AutoCloseable {
    public static final String MODEL = """
            freshness: 0s
            tables:
              orders: {path: orders, computed: {domain: "split_part(email, '@', 2)"}}
              salaries: {path: salaries.csv}
            cubes:
              sales_cube:
                from: orders
                time: dt
                dimensions: [region, code, domain]
                measures:
                  gmv: sum(amount)
                  buyers: count(DISTINCT email)
                  spend: gmv / buyers
              pay:
                from: salaries
                time: dt
                dimensions: [person]
                measures:
                  paid: sum(salary)
            access:
              east:
                orders: {rows: "region = 'east'", hide: [email]}
              west:
                orders: {rows: "region = 'west'"}
            """;

    private static final String EVE = ServerFixture.basic("eve", ServerFixture.PASSWORD);

    /** @param secret decides all the data that eve may not see, and nothing else */
    public static RuledShop open(Path folder, int secret) {
        Shop shop = new Shop(folder.resolve("shop"));
        shop.write("galena.yaml", MODEL);
        shop.write(
                "salaries.csv",
                "dt,person,salary\n" + ("2024-01-01,boss" + secret + "," + secret + "\n").repeat(secret));
        shop.folder().resolve("orders").toFile().mkdir();
        RuledShop ruled = new RuledShop(new ServerFixture(writeDays(shop, secret, 1, 3)));
        ruled.server.editUsers(users -> {
            users.add("eve", Role.READER, ServerFixture.PASSWORD);
            users.setGroups("eve", List.of("east"));
        });
        return ruled;
    }

    /** Each day has six orders of the east, whose amounts sum to 15. The west's codes are numbers only for the secret 1. */
    public static Shop writeDays(Shop shop, int secret, int first, int last) {
        for (int day = first; day <= last; day++) {
            String date = Shop.date(day).toString();
            shop.write(
                    "orders/" + day + ".csv",
                    IntStream.range(0, 6 + secret * secret)
                            .mapToObj(row -> row < 6
                                    ? "%s,east,c%d,u%d@%d.org,%d".formatted(date, row % 2, row % secret, secret, row)
                                    : "%s,west,%s,w%d@west.org,%d"
                                            .formatted(date, secret == 1 ? "c7" : "secret" + row, row, row * secret))
                            .collect(Collectors.joining("\n", "dt,region,code,email,amount\n", "\n")));
        }
        return shop;
    }

    public ServerFixture.Reply asEve(String method, String path, Map<String, ?> body) {
        return server.sendAs(
                EVE,
                method,
                path,
                body.isEmpty() ? "" : ServerFixture.JSON.valueToTree(body).toString());
    }

    public Connection connectEve() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + server.server().postgresPort() + "/galena",
                "eve",
                ServerFixture.PASSWORD);
    }

    @Override
    public void close() {
        server.close();
    }
}
