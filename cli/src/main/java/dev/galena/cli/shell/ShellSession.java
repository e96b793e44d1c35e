package dev.galena.cli.shell;

import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.OutputFormat;
import dev.galena.cli.output.QueryOutput;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TerminalText;
import dev.galena.cli.output.TextTable;
import dev.galena.cli.shell.ShellProject.Relation;
import dev.galena.engine.Cancellation;
import dev.galena.model.CubeDefinition;
import dev.galena.query.QueryRequest;
import dev.galena.query.Queryable;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Sql;
import dev.galena.sql.StatementSplitter;
import dev.galena.sql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Runs the statements and meta-commands of one shell, and holds its settings. */
final class ShellSession {

    private final ShellProject project;
    private final StandardStreams streams;
    private QueryOutput output;
    private boolean sourceOnly;
    private boolean ended;

    ShellSession(ShellProject project, QueryOutput output, boolean sourceOnly) {
        this.output = output;
        this.project = project;
        this.sourceOnly = sourceOnly;
        streams = output.streams();
    }

    boolean hasEnded() {
        return ended;
    }

    /** Runs one meta-command, or any number of statements. A cancellation skips the statements that have not begun. */
    void execute(String input, Cancellation cancellation) {
        Optional<MetaCommand.Call> call = MetaCommand.parse(input);
        if (call.isPresent()) {
            runMetaCommand(call.get().command(), call.get().argument());
            return;
        }
        for (StatementSplitter.Statement statement : StatementSplitter.split(input)) {
            if (cancellation.isCancelled()) {
                return;
            }
            Optional<Token> explain = Token.first(statement.sql(), 0).filter(first -> first.is("explain"));
            int skipped = explain.map(Token::end).orElse(0);
            // Spaces take the place of EXPLAIN, so that an error's column is the one that the user typed.
            QueryRequest request = QueryRequest.of(
                            " ".repeat(skipped) + statement.sql().substring(skipped))
                    .withSourceOnly(sourceOnly)
                    .withCancellation(cancellation);
            if (explain.isPresent()) {
                output.printPlan(project.galena().explain(request));
            } else {
                output.runAndPrint(project.galena(), request, Optional.empty());
            }
            streams.println("");
        }
    }

    private void runMetaCommand(MetaCommand command, String argument) {
        String choice = Sql.fold(argument);
        if (!command.choices().isEmpty() && !command.choices().contains(choice)) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "Write " + command.usage() + ".");
        }
        switch (command) {
            case TABLES -> {
                if (argument.isEmpty()) {
                    list(project.relations());
                } else {
                    describe(find(argument));
                }
            }
            case FORMAT -> output = new QueryOutput(streams, OutputFormat.valueOf(choice.toUpperCase(Locale.ROOT)));
            case SOURCE -> sourceOnly = choice.equals("on");
            case HELP -> help();
            case QUIT -> ended = true;
        }
    }

    private void list(List<Relation> relations) {
        showFilledColumns(
                TextTable.left("name", "kind", "holds", "description"),
                relations.stream()
                        .map(relation -> List.of(
                                relation.name(),
                                relation.kind(),
                                contents(relation),
                                relation.queryable().description().orElse("")))
                        .toList());
    }

    private static String contents(Relation relation) {
        String columns = HumanUnits.count(relation.queryable().columns().size(), "column");
        String measures = HumanUnits.count(relation.measures().size(), "measure");
        return relation.queryable()
                .fault()
                .map(fault -> "unreadable: " + fault.getMessage())
                .orElse(relation.queryable().cube() ? columns + ", " + measures : columns);
    }

    private Relation find(String name) {
        List<Relation> relations = project.relations();
        return relations.stream()
                .filter(relation ->
                        Sql.sameName(relation.name(), name) || Sql.sameName(Sql.name(relation.name()), name))
                .findFirst()
                .orElseThrow(() -> new GalenaException(
                        ErrorCode.UNKNOWN_TABLE,
                        "There is no table or cube \"" + name + "\"."
                                + NameSuggestions.didYouMean(
                                        name,
                                        relations.stream().map(Relation::name).toList())));
    }

    private void describe(Relation relation) {
        if (relation.queryable().fault().isPresent()) {
            throw relation.queryable().fault().get();
        }
        Queryable queryable = relation.queryable();
        queryable.description().ifPresent(description -> {
            description.lines().map(TerminalText::escape).forEach(streams::println);
            streams.println("");
        });
        List<List<String>> rows = new ArrayList<>();
        for (Field column : queryable.columns()) {
            rows.add(List.of(
                    column.name(),
                    column.type().toString(),
                    "",
                    queryable.descriptionOf(column).orElse("")));
        }
        for (Queryable.Measure measure : queryable.measures()) {
            rows.add(List.of(
                    "measure(" + measure.name() + ")",
                    measure.summary(),
                    measure.format().map(CubeDefinition.MeasureFormat::word).orElse(""),
                    measure.description().orElse("")));
        }
        showFilledColumns(TextTable.left("name", "is", "format", "description"), rows);
    }

    private void help() {
        List<List<String>> rows = new ArrayList<>(List.of(
                List.of("SELECT ...;", "Answers a statement, which may take several lines."),
                List.of("EXPLAIN SELECT ...;", "Shows how it would be answered.")));
        for (MetaCommand command : MetaCommand.values()) {
            rows.add(List.of(command.usage(), command.description()));
        }
        rows.add(List.of("Tab", "Completes a keyword, table, column or measure."));
        rows.add(List.of("Up, Ctrl-R", "Recalls or searches earlier statements."));
        rows.add(List.of("Ctrl-C", "Cancels the running statement, or drops what was typed."));
        show(TextTable.left("type", "what it does"), rows);
    }

    /** Leaves out the columns that no row fills, since many models have no descriptions or formats. */
    private void showFilledColumns(List<TextTable.Column> columns, List<List<String>> rows) {
        List<Integer> filled = IntStream.range(0, columns.size())
                .filter(index -> rows.isEmpty()
                        || rows.stream().anyMatch(row -> !row.get(index).isEmpty()))
                .boxed()
                .toList();
        show(
                filled.stream().map(columns::get).toList(),
                rows.stream().map(row -> filled.stream().map(row::get).toList()).toList());
    }

    private void show(List<TextTable.Column> columns, List<List<String>> rows) {
        new TextTable(streams, columns).print(rows);
        streams.println("");
    }
}
