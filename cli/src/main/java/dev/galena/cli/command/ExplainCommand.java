package dev.galena.cli.command;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        description = "Shows how a query would be answered and, if no cube serves it, what to add to the model.",
        footer = "  galena explain \"SELECT dt, sum(pay_amount) FROM dwd_fact_orders GROUP BY dt\"")
final class ExplainCommand extends Subcommand {
    @Parameters(paramLabel = "SQL", description = "One read-only statement.")
    private String sql;

    @Mixin
    private final AsUserOption as = new AsUserOption();

    @Override
    int run(CommandContext context) {
        context.queryOutput()
                .printPlan(context.withProject(galena -> galena.explain(AsUserOption.request(sql, as.user(context)))));
        return 0;
    }
}
