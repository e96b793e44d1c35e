package dev.galena.bench.data;

import static dev.galena.bench.data.SsbData.NATIONS;
import static dev.galena.bench.data.SsbData.REGIONS;

import dev.galena.bench.harness.BenchQuery;
import dev.galena.bench.harness.RandomLiterals;
import java.time.YearMonth;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One of the 13 queries of the Star Schema Benchmark (O'Neil, O'Neil and Chen, revision 3).
 *
 * @param template the SQL after the joins, with a format specifier for each literal
 */
public record SsbQuery(
        String name,
        Flight flight,
        String select,
        String template,
        List<?> published,
        Function<RandomLiterals, List<?>> varied) {
    private static final String REVENUE = "sum(lo_revenue)";
    private static final String PROFIT = "sum(lo_revenue - lo_supplycost)";
    private static final String DISCOUNTED = "sum(lo_extendedprice * lo_discount)";
    private static final String STAR = "date, customer, supplier, part, lineorder WHERE lo_custkey = c_custkey"
            + " AND lo_suppkey = s_suppkey AND lo_partkey = p_partkey AND lo_orderdate = d_datekey";
    private static final String BY_BRAND = " GROUP BY d_year, p_brand1 ORDER BY d_year, p_brand1";
    private static final String BY_CITY = " GROUP BY c_city, s_city, d_year ORDER BY d_year ASC, revenue DESC";
    private static final String CITIES = "(c_city = '%s' OR c_city = '%s') AND (s_city = '%s' OR s_city = '%s')";

    /**
     * A flight, as the benchmark calls queries with the same joins and sum. It has the columns of a summary table that
     * can check their answers.
     */
    public record Flight(String summary, String joins, String sum, String columns) {
        static final Flight DISCOUNTS = new Flight(
                "discounts",
                "lineorder, date WHERE lo_orderdate = d_datekey",
                DISCOUNTED,
                "d_year, d_yearmonthnum, d_weeknuminyear, lo_discount, lo_quantity");
        static final Flight PRODUCTS = new Flight(
                "products",
                "lineorder, date, part, supplier WHERE lo_orderdate = d_datekey AND lo_partkey = p_partkey"
                        + " AND lo_suppkey = s_suppkey",
                REVENUE,
                "p_category, p_brand1, s_region, d_year");
        static final Flight TRADE = new Flight(
                "trade",
                "customer, lineorder, supplier, date WHERE lo_custkey = c_custkey AND lo_suppkey = s_suppkey"
                        + " AND lo_orderdate = d_datekey",
                REVENUE,
                "c_region, c_nation, s_region, s_nation, c_city, s_city, d_year, d_yearmonth");
        static final Flight MARGINS = new Flight(
                "margins", STAR, PROFIT, "c_region, s_region, p_mfgr, c_nation, s_nation, p_category, d_year");
        static final Flight BRANDS =
                new Flight("brands", STAR, PROFIT, "p_category, s_nation, c_region, s_city, p_brand1, d_year");

        public String createSummary() {
            return "CREATE TABLE " + summary + " AS SELECT " + columns + ", " + sum + " AS total FROM " + joins
                    + " GROUP BY ALL ORDER BY ALL";
        }

        public String onSummary(String sql) {
            return sql.replace(joins, summary + " WHERE true").replace(sum, "sum(total)");
        }
    }

    public static List<SsbQuery> all() {
        return Stream.of(discounts(), products(), trade(), profit())
                .flatMap(List::stream)
                .toList();
    }

    public String sql(List<?> literals) {
        return "SELECT " + select + " FROM " + flight.joins + " AND "
                + String.format(Locale.ROOT, template, literals.toArray());
    }

    public BenchQuery toBenchQuery() {
        return new BenchQuery(name, flight.columns, literals -> sql(varied.apply(literals)));
    }

    private static List<SsbQuery> discounts() {
        String select = DISCOUNTED + " AS revenue";
        String ranges = " AND lo_discount BETWEEN %d AND %d AND lo_quantity BETWEEN %d AND %d";
        return List.of(
                new SsbQuery(
                        "Q1.1",
                        Flight.DISCOUNTS,
                        select,
                        "d_year = %d AND lo_discount BETWEEN %d AND %d AND lo_quantity < %d",
                        List.of(1993, 1, 3, 25),
                        literals -> flat(year(literals), span(literals, 0, 10, 3), literals.between(20, 30))),
                new SsbQuery(
                        "Q1.2",
                        Flight.DISCOUNTS,
                        select,
                        "d_yearmonthnum = %d" + ranges,
                        List.of(199401, 4, 6, 26, 35),
                        literals -> flat(
                                100 * year(literals) + literals.between(1, 12),
                                span(literals, 0, 10, 3),
                                span(literals, 1, 50, 10))),
                new SsbQuery(
                        "Q1.3",
                        Flight.DISCOUNTS,
                        select,
                        "d_weeknuminyear = %d AND d_year = %d" + ranges,
                        List.of(6, 1994, 5, 7, 26, 35),
                        literals -> flat(
                                literals.between(1, 52),
                                year(literals),
                                span(literals, 0, 10, 3),
                                span(literals, 1, 50, 10))));
    }

    private static List<SsbQuery> products() {
        String select = REVENUE + ", d_year, p_brand1";
        return List.of(
                new SsbQuery(
                        "Q2.1",
                        Flight.PRODUCTS,
                        select,
                        "p_category = '%s' AND s_region = '%s'" + BY_BRAND,
                        List.of("MFGR#12", "AMERICA"),
                        literals -> flat(category(literals), literals.pick(REGIONS))),
                new SsbQuery(
                        "Q2.2",
                        Flight.PRODUCTS,
                        select,
                        "p_brand1 BETWEEN '%s' AND '%s' AND s_region = '%s'" + BY_BRAND,
                        List.of("MFGR#2221", "MFGR#2228", "ASIA"),
                        literals -> {
                            String decade = category(literals) + literals.between(1, 3);
                            return flat(decade + 1, decade + 8, literals.pick(REGIONS));
                        }),
                new SsbQuery(
                        "Q2.3",
                        Flight.PRODUCTS,
                        select,
                        "p_brand1 = '%s' AND s_region = '%s'" + BY_BRAND,
                        List.of("MFGR#2221", "EUROPE"),
                        literals -> flat(category(literals) + literals.between(1, 40), literals.pick(REGIONS))));
    }

    private static List<SsbQuery> trade() {
        String select = "c_city, s_city, d_year, " + REVENUE + " AS revenue";
        String years = " AND d_year >= %d AND d_year <= %d";
        List<String> cities = List.of("UNITED KI1", "UNITED KI5", "UNITED KI1", "UNITED KI5");
        DateTimeFormatter month = DateTimeFormatter.ofPattern("MMMyyyy", Locale.US);
        return List.of(
                new SsbQuery(
                        "Q3.1",
                        Flight.TRADE,
                        "c_nation, s_nation, d_year, " + REVENUE + " AS revenue",
                        "c_region = '%s' AND s_region = '%s'" + years
                                + " GROUP BY c_nation, s_nation, d_year ORDER BY d_year ASC, revenue DESC",
                        List.of("ASIA", "ASIA", 1992, 1997),
                        literals -> flat(
                                literals.pick(REGIONS),
                                literals.pick(REGIONS),
                                literals.between(1992, 1993),
                                literals.between(1996, 1998))),
                new SsbQuery(
                        "Q3.2",
                        Flight.TRADE,
                        select,
                        "c_nation = '%s' AND s_nation = '%s'" + years + BY_CITY,
                        List.of("UNITED STATES", "UNITED STATES", 1992, 1997),
                        literals ->
                                flat(literals.pick(NATIONS), literals.pick(NATIONS), span(literals, 1992, 1998, 6))),
                new SsbQuery(
                        "Q3.3",
                        Flight.TRADE,
                        select,
                        CITIES + years + BY_CITY,
                        flat(cities, 1992, 1997),
                        literals -> flat(cities(literals), cities(literals), span(literals, 1992, 1998, 6))),
                new SsbQuery(
                        "Q3.4",
                        Flight.TRADE,
                        select,
                        CITIES + " AND d_yearmonth = '%s'" + BY_CITY,
                        flat(cities, "Dec1997"),
                        literals -> flat(
                                cities(literals),
                                cities(literals),
                                month.format(YearMonth.of(year(literals), literals.between(1, 12))))));
    }

    private static List<SsbQuery> profit() {
        String profit = PROFIT + " AS profit";
        String makers = " AND (p_mfgr = 'MFGR#%d' OR p_mfgr = 'MFGR#%d')";
        String years = " AND (d_year = %d OR d_year = %d)";
        return List.of(
                new SsbQuery(
                        "Q4.1",
                        Flight.MARGINS,
                        "d_year, c_nation, " + profit,
                        "c_region = '%s' AND s_region = '%s'" + makers
                                + " GROUP BY d_year, c_nation ORDER BY d_year, c_nation",
                        List.of("AMERICA", "AMERICA", 1, 2),
                        literals -> flat(
                                literals.pick(REGIONS),
                                literals.pick(REGIONS),
                                literals.between(1, 2),
                                literals.between(3, 5))),
                new SsbQuery(
                        "Q4.2",
                        Flight.MARGINS,
                        "d_year, s_nation, p_category, " + profit,
                        "c_region = '%s' AND s_region = '%s'" + years + makers
                                + " GROUP BY d_year, s_nation, p_category ORDER BY d_year, s_nation, p_category",
                        List.of("AMERICA", "AMERICA", 1997, 1998, 1, 2),
                        literals -> flat(
                                literals.pick(REGIONS),
                                literals.pick(REGIONS),
                                span(literals, 1992, 1998, 2),
                                span(literals, 1, 5, 2))),
                new SsbQuery(
                        "Q4.3",
                        Flight.BRANDS,
                        "d_year, s_city, p_brand1, " + profit,
                        "c_region = '%s' AND s_nation = '%s'" + years + " AND p_category = '%s'"
                                + " GROUP BY d_year, s_city, p_brand1 ORDER BY d_year, s_city, p_brand1",
                        List.of("AMERICA", "UNITED STATES", 1997, 1998, "MFGR#14"),
                        literals -> flat(
                                literals.pick(REGIONS),
                                literals.pick(NATIONS),
                                span(literals, 1992, 1998, 2),
                                category(literals))));
    }

    /** A year for which the data is complete. */
    private static int year(RandomLiterals literals) {
        return literals.between(1992, 1997);
    }

    /** The first and last of a random run of consecutive numbers. */
    private static List<Integer> span(RandomLiterals literals, int min, int max, int length) {
        int first = literals.between(min, max - length + 1);
        return List.of(first, first + length - 1);
    }

    private static String category(RandomLiterals literals) {
        return "MFGR#" + literals.between(1, 5) + literals.between(1, 5);
    }

    private static List<String> cities(RandomLiterals literals) {
        String nation = literals.pick(NATIONS);
        return List.of(SsbData.city(nation, literals.between(0, 4)), SsbData.city(nation, literals.between(5, 9)));
    }

    private static List<Object> flat(Object... parts) {
        return Arrays.stream(parts)
                .<Object>flatMap(part -> part instanceof List<?> list ? list.stream() : Stream.of(part))
                .toList();
    }
}
