package dev.galena.cli.output;

import dev.galena.cli.command.CommandContext;
import dev.galena.query.Answer;
import dev.galena.server.format.AnswerJson;
import dev.galena.server.format.CsvOutput;
import dev.galena.server.format.PlanText;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.util.Optional;

/** Writes an answer as its rows arrive. */
public final class AnswerOutput {
    private AnswerOutput() {}

    /** Returns the fault that cut the rows short, if one did. In JSON, the answer's object then holds it. */
    public static Optional<GalenaException> print(CommandContext context, Answer answer) {
        StandardStreams standardStreams = context.terminal();
        try {
            return switch (context.format()) {
                case TABLE -> table(standardStreams, answer);
                case CSV -> csv(standardStreams, answer);
                case JSON -> AnswerJson.write(standardStreams.output(), answer);
            };
        } catch (IOException failure) {
            throw new StandardStreams.OutputFailure(failure);
        }
    }

    private static Optional<GalenaException> table(StandardStreams standardStreams, Answer answer) throws IOException {
        TextTable table = TextTable.of(standardStreams, answer.columns());
        Optional<GalenaException> fault = AnswerJson.drain(answer, table::print);
        if (fault.isEmpty()) {
            standardStreams.println(
                    "(" + HumanUnits.count(table.rowsPrinted(), "row") + " in " + HumanUnits.time(answer.elapsed())
                            + "; route "
                            + standardStreams.paint(TextStyle.of(answer.plan().route()), PlanText.route(answer.plan()))
                            + ")");
        }
        return fault;
    }

    private static Optional<GalenaException> csv(StandardStreams standardStreams, Answer answer) throws IOException {
        if (answer.plan().approximate()) {
            standardStreams.warn("note: This answer is approximate.");
        }
        return CsvOutput.write(standardStreams.output(), answer);
    }
}
