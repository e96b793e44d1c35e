package dev.galena.cli.output;

import dev.galena.Galena;
import dev.galena.query.Answer;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryRequest;
import dev.galena.server.format.AnswerJson;
import dev.galena.server.format.CsvOutput;
import dev.galena.server.format.JsonObject;
import dev.galena.server.format.PlanText;
import dev.galena.sql.GalenaException;
import dev.galena.sql.TextPosition;
import java.io.IOException;
import java.util.Optional;

/** Writes answers and query plans in one format, for the commands and for the shell. */
public record QueryOutput(StandardStreams streams, OutputFormat format) {
    /**
     * Runs a query, and writes its rows as they arrive, or its error. Returns the exit status.
     *
     * @param start where the statement starts, if it is part of a script
     */
    public int runAndPrint(Galena galena, QueryRequest request, Optional<TextPosition> start) {
        Optional<GalenaException> fault;
        try (Answer answer = galena.stream(request)) {
            fault = printRows(answer);
        } catch (GalenaException refusal) {
            fault = Optional.of(refusal.position()
                    .map(at -> refusal.at(start.orElse(TextPosition.START).resolve(at)))
                    .orElse(refusal));
            if (format == OutputFormat.JSON) {
                streams.println(JsonObject.error(fault.get()).toString());
            }
        }
        streams.flush();
        String prefix = start.map(at -> "line " + at.line() + ": ").orElse("");
        return fault.map(failed -> ErrorReporter.print(streams, prefix, failed)).orElse(0);
    }

    public void printPlan(QueryPlan plan) {
        if (format == OutputFormat.JSON) {
            streams.println(AnswerJson.of(plan).toString());
        } else {
            PlanText.lines(plan).forEach(streams::printEscaped);
        }
    }

    /** Returns the error that cut the rows short, if one did. In JSON, the answer's object also holds that error. */
    private Optional<GalenaException> printRows(Answer answer) {
        try {
            return switch (format) {
                case TABLE -> printTable(answer);
                case CSV -> printCsv(answer);
                case JSON -> AnswerJson.write(streams.output(), answer);
            };
        } catch (IOException failure) {
            throw new StandardStreams.OutputFailure(failure);
        }
    }

    private Optional<GalenaException> printTable(Answer answer) throws IOException {
        TextTable table = TextTable.of(streams, answer.columns());
        Optional<GalenaException> fault = AnswerJson.drain(answer, table::print);
        if (fault.isEmpty()) {
            String route = streams.styled(TextStyle.of(answer.plan().route()), PlanText.route(answer.plan()));
            streams.println("(" + HumanUnits.count(table.rowsPrinted(), "row") + " in "
                    + HumanUnits.time(answer.elapsed()) + "; route " + route + ")");
        }
        return fault;
    }

    private Optional<GalenaException> printCsv(Answer answer) throws IOException {
        if (answer.plan().approximate()) {
            streams.printError("note: This answer is approximate.");
        }
        return CsvOutput.write(streams.output(), answer);
    }
}
