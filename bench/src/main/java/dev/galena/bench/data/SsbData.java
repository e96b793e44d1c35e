package dev.galena.bench.data;

import dev.galena.bench.harness.PlainDuckDb;
import dev.galena.sql.Sql;
import io.trino.tpch.Customer;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.Nation;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.Order;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.Part;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.Supplier;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;

/**
 * Star Schema Benchmark tables, derived from TPC-H's generator: a Parquet file for each dimension and for each month of
 * facts. Below scale 1 only the facts shrink, so that every city and brand still exists.
 */
public final class SsbData {
    private static final Distributions WORDS = Distributions.getDefaultDistributions();
    /** A small pool of text. The comment columns are not kept, and the usual pool of 300 MiB takes seconds to make. */
    private static final TextPool TEXT = new TextPool(1 << 16, WORDS);

    static final List<String> REGIONS = WORDS.getRegions().getValues();
    static final List<String> NATIONS = WORDS.getNations().getValues();
    private static final List<String> PRIORITIES = WORDS.getOrderPriorities().getValues();
    private static final List<String> MODES = WORDS.getShipModes().getValues();
    private static final int THREADS = 2;

    private final double scale;
    private final int wholeScale;
    private final int parts;

    public SsbData(double scale) {
        this.scale = scale;
        wholeScale = (int) Math.ceil(scale);
        // The benchmark's rule: 200,000 times (1 + log2 of the scale), rounded down.
        parts = PartGenerator.SCALE_BASE * (Integer.SIZE - Integer.numberOfLeadingZeros(wholeScale));
    }

    public String signature() {
        return "Star Schema Benchmark, layout 1, scale " + scale;
    }

    static String city(String nation, long digit) {
        return String.format(Locale.ROOT, "%-9.9s%d", nation, digit);
    }

    /** Plain DuckDB with a view for each table. */
    public static PlainDuckDb parquet(Path folder) {
        return withViews(new PlainDuckDb(), folder);
    }

    public static PlainDuckDb withViews(PlainDuckDb duck, Path folder) {
        for (String table : List.of("date", "customer", "supplier", "part")) {
            duck.execute("CREATE TEMP VIEW " + table + " AS FROM read_parquet("
                    + Sql.file(folder.resolve(table + ".parquet")) + ")");
        }
        return duck.execute("CREATE TEMP VIEW lineorder AS FROM read_parquet(" + Sql.file(folder.resolve("lineorder"))
                + " || '/*.parquet')");
    }

    public void write(Path folder) throws IOException {
        try (PlainDuckDb duck = new PlainDuckDb()) {
            duck.execute(
                    "SET temp_directory = " + Sql.text(folder.resolve("_spill").toString()));
            writeDates(duck, folder);
            writeCompanies(duck, folder);
            writeParts(duck, folder);
            writeFacts(duck, Files.createDirectory(folder.resolve("lineorder")));
        } catch (SQLException fault) {
            throw new IOException(fault);
        }
    }

    private static void writeDates(PlainDuckDb duck, Path folder) {
        duck.copy("""
                SELECT CAST(strftime(d, '%Y%m%d') AS INTEGER) AS d_datekey, strftime(d, '%B %-d, %Y') AS d_date,
                  dayname(d) AS d_dayofweek, monthname(d) AS d_month, CAST(year(d) AS INTEGER) AS d_year,
                  CAST(strftime(d, '%Y%m') AS INTEGER) AS d_yearmonthnum, strftime(d, '%b%Y') AS d_yearmonth,
                  CAST(dayofyear(d) // 7 + 1 AS INTEGER) AS d_weeknuminyear
                FROM range(DATE '1992-01-01', DATE '1999-01-01', INTERVAL 1 DAY) AS days(d)
                """, folder.resolve("date.parquet"));
    }

    /** Writes the customers and the suppliers: a fifth as many as in TPC-H. */
    private void writeCompanies(PlainDuckDb duck, Path folder) throws SQLException {
        List<Nation> nations = new ArrayList<>();
        new NationGenerator(WORDS, TEXT).forEach(nations::add);
        duck.execute(
                "CREATE TABLE customer (c_custkey INTEGER, c_name TEXT, c_city TEXT, c_nation TEXT, c_region TEXT)");
        try (DuckDBAppender rows = duck.connection().createAppender("customer")) {
            for (Customer row : new CustomerGenerator(wholeScale, 1, 5, WORDS, TEXT)) {
                appendCompany(rows, row.getCustomerKey(), row.getName(), nations.get((int) row.getNationKey()));
            }
        }
        duck.execute(
                "CREATE TABLE supplier (s_suppkey INTEGER, s_name TEXT, s_city TEXT, s_nation TEXT, s_region TEXT)");
        try (DuckDBAppender rows = duck.connection().createAppender("supplier")) {
            for (Supplier row : new SupplierGenerator(wholeScale, 1, 5, WORDS, TEXT)) {
                appendCompany(rows, row.getSupplierKey(), row.getName(), nations.get((int) row.getNationKey()));
            }
        }
        duck.copy("FROM customer", folder.resolve("customer.parquet"));
        duck.copy("FROM supplier", folder.resolve("supplier.parquet"));
    }

    private static void appendCompany(DuckDBAppender rows, long key, String name, Nation nation) throws SQLException {
        rows.beginRow()
                .append((int) key)
                .append(name)
                .append(city(nation.getName(), key % 10))
                .append(nation.getName())
                .append(REGIONS.get((int) nation.getRegionKey()))
                .endRow();
    }

    /** TPC-H's 25 brands become the categories, each with 40 brands. */
    private void writeParts(PlainDuckDb duck, Path folder) throws SQLException {
        duck.execute("CREATE TABLE part (p_partkey INTEGER, p_name TEXT, p_mfgr TEXT, p_category TEXT, p_brand1 TEXT)");
        try (DuckDBAppender rows = duck.connection().createAppender("part")) {
            for (Part row : new PartGenerator((double) parts / PartGenerator.SCALE_BASE, 1, 1, WORDS, TEXT)) {
                String category = row.getBrand().replace("Brand", "MFGR");
                rows.beginRow()
                        .append((int) row.getPartKey())
                        .append(row.getName())
                        .append(category.substring(0, category.length() - 1))
                        .append(category)
                        .append(category + (1 + row.getPartKey() % 40))
                        .endRow();
            }
        }
        duck.copy("FROM part", folder.resolve("part.parquet"));
    }

    private void writeFacts(PlainDuckDb duck, Path folder) {
        duck.execute("""
                CREATE TABLE staged (orderkey INTEGER, linenumber INTEGER, custkey INTEGER, partkey INTEGER,
                  suppkey INTEGER, orderdate DATE, priority INTEGER, quantity INTEGER, price INTEGER, total INTEGER,
                  discount INTEGER, tax INTEGER, commitdate DATE, mode INTEGER)
                """);
        IntStream.rangeClosed(1, THREADS).parallel().forEach(share -> stage(duck, share));
        String select = """
                SELECT orderkey AS lo_orderkey, linenumber AS lo_linenumber, custkey AS lo_custkey,
                  partkey AS lo_partkey, suppkey AS lo_suppkey, %s AS lo_orderdate, %s AS lo_orderpriority,
                  0 AS lo_shippriority, quantity AS lo_quantity, price AS lo_extendedprice, total AS lo_ordtotalprice,
                  discount AS lo_discount, price * (100 - discount) // 100 AS lo_revenue,
                  price // quantity * 6 // 10 AS lo_supplycost, tax AS lo_tax, %s AS lo_commitdate, %s AS lo_shipmode
                FROM staged
                """.formatted(
                        dateKey("orderdate"),
                        SeededSql.element(PRIORITIES, "priority"),
                        dateKey("commitdate"),
                        SeededSql.element(MODES, "mode"));
        for (YearMonth month = YearMonth.of(1992, 1);
                month.isBefore(YearMonth.of(1998, 9));
                month = month.plusMonths(1)) {
            duck.copy(
                    select + "WHERE orderdate BETWEEN DATE '" + month.atDay(1) + "' AND DATE '" + month.atEndOfMonth()
                            + "' ORDER BY orderdate, orderkey, linenumber",
                    folder.resolve(month + ".parquet"));
        }
    }

    private static String dateKey(String date) {
        return "CAST(year(" + date + ") * 10000 + month(" + date + ") * 100 + day(" + date + ") AS INTEGER)";
    }

    private void stage(PlainDuckDb duck, int share) {
        int customers = CustomerGenerator.SCALE_BASE / 5 * wholeScale;
        int suppliers = SupplierGenerator.SCALE_BASE / 5 * wholeScale;
        long ordersLeft = Math.round(OrderGenerator.SCALE_BASE * scale / THREADS);
        Iterator<Order> orders = new OrderGenerator(wholeScale, share, THREADS, WORDS, TEXT).iterator();
        try (var connection = duck.connection().duplicate();
                DuckDBAppender rows = connection.createAppender("staged")) {
            Order order = orders.next();
            for (LineItem line : new LineItemGenerator(wholeScale, share, THREADS, WORDS, TEXT)) {
                if (line.getOrderKey() != order.getOrderKey()) {
                    if (--ordersLeft == 0) {
                        return;
                    }
                    order = orders.next();
                }
                rows.beginRow()
                        .append((int) order.getOrderKey())
                        .append(line.getLineNumber())
                        .append((int) (1 + order.getCustomerKey() % customers))
                        .append((int) (1 + line.getPartKey() % parts))
                        .append((int) (1 + line.getSupplierKey() % suppliers))
                        .appendEpochDays(order.getOrderDate())
                        .append(PRIORITIES.indexOf(order.getOrderPriority()))
                        .append((int) line.getQuantity())
                        .append((int) line.getExtendedPriceInCents())
                        .append((int) order.getTotalPriceInCents())
                        .append((int) line.getDiscountPercent())
                        .append((int) line.getTaxPercent())
                        .appendEpochDays(line.getCommitDate())
                        .append(MODES.indexOf(line.getShipMode()))
                        .endRow();
            }
        } catch (SQLException fault) {
            throw new IllegalStateException(fault);
        }
    }
}
