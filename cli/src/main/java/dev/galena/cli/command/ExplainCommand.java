package dev.galena.cli.command;

import dev.galena.query.QueryPlan;
import dev.galena.server.format.AnswerJson;
import dev.galena.server.format.PlanText;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        description = "Shows how a query would be answered and, if no cube serves it, what would mend that.",
        footer = "  galena explain \"SELECT dt, sum(pay_amount) FROM dwd_fact_orders GROUP BY dt\"")
public final class ExplainCommand extends Subcommand {
    @Parameters(paramLabel = "SQL", description = "One read-only statement.")
    private String sql;

    @Override
    public int run(CommandContext context) {
        print(context, context.withProject(galena -> galena.explain(sql)));
        return 0;
    }

    public static void print(CommandContext context, QueryPlan plan) {
        if (context.wantsJson()) {
            context.print(AnswerJson.of(plan));
        } else {
            PlanText.lines(plan).forEach(context.terminal()::say);
        }
    }
}
