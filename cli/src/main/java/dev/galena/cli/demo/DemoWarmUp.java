package dev.galena.cli.demo;

import dev.galena.Galena;
import java.time.Duration;
import java.util.List;

/**
 * Asks statements until Java has compiled the code that answers them, as it has in a server that is in use. Each has a
 * WHERE clause, which none of the demo's timed statements has.
 */
final class DemoWarmUp {
    private static final int MAX_STATEMENTS = 600;
    private static final Duration MAX_TIME = Duration.ofSeconds(3);
    private static final List<String> DIMENSIONS =
            List.of("h.channel", "c.department", "c.category_name", "r.province", "r.city");
    private static final List<String> MEASURES = List.of("count(*)", "sum(o.pay_amount)", "max(o.pay_amount)");
    /** Distinct counts take the longest, and their loops are soon compiled. */
    private static final int DISTINCT_ONE_IN = 49;

    private DemoWarmUp() {}

    /** Returns how many statements it asked. */
    static int run(Galena galena, int days) {
        long deadline = System.nanoTime() + MAX_TIME.toNanos();
        int count = 0;
        while (count < MAX_STATEMENTS && System.nanoTime() - deadline < 0) {
            galena.query("""
                    SELECT %s, %s AS total_%s FROM dwd_fact_orders o
                    JOIN dim_channel h USING (channel_id) JOIN dim_category c USING (category_id)
                    JOIN dim_region r USING (region_id)
                    WHERE o.dt = DATE '%s' GROUP BY ALL ORDER BY 2 DESC, 1""".formatted(
                    DIMENSIONS.get(count % DIMENSIONS.size()),
                    count % DISTINCT_ONE_IN == 0 ? "count(DISTINCT o.user_id)" : MEASURES.get(count % MEASURES.size()),
                    // A new alias now and then, so that new shapes are planned throughout.
                    count / 60,
                    DemoData.day(count % days)));
            count++;
        }
        return count;
    }
}
