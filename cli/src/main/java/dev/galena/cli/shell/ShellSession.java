package dev.galena.cli.shell;

import dev.galena.cli.command.CommandContext;
import dev.galena.cli.command.ExplainCommand;
import dev.galena.cli.command.QueryCommand;
import dev.galena.cli.output.HumanUnits;
import dev.galena.cli.output.OutputFormat;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TextTable;
import dev.galena.cli.shell.ShellProject.Relation;
import dev.galena.engine.Cancellation;
import dev.galena.query.QueryRequest;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Sql;
import dev.galena.sql.StatementSplitter;
import dev.galena.sql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Acts on what is typed in the shell, and holds its settings. */
public final class ShellSession {

    private final ShellProject project;
    private final StandardStreams standardStreams;
    private CommandContext context;
    private boolean sourceOnly;
    private boolean ended;

    public ShellSession(CommandContext context, ShellProject project, boolean sourceOnly) {
        this.context = context;
        this.project = project;
        this.sourceOnly = sourceOnly;
        standardStreams = context.terminal();
    }

    public boolean hasEnded() {
        return ended;
    }

    /** Takes one command, or any number of statements. A cancellation drops those that have not begun. */
    public void accept(String typed, Cancellation cancellation) {
        Optional<ShellCommand.Call> call = ShellCommand.parse(typed);
        if (call.isPresent()) {
            obey(call.get().command(), call.get().argument());
            return;
        }
        for (StatementSplitter.Statement statement : StatementSplitter.split(typed)) {
            if (cancellation.isCancelled()) {
                return;
            }
            Optional<Token> explain = Token.first(statement.sql(), 0).filter(first -> first.is("explain"));
            QueryRequest request = QueryRequest.of(statement
                            .sql()
                            .substring(explain.map(Token::end).orElse(0))
                            .stripLeading())
                    .withSourceOnly(sourceOnly)
                    .withCancellation(cancellation);
            if (explain.isPresent()) {
                ExplainCommand.print(context, project.galena().explain(request));
            } else {
                QueryCommand.answer(context, project.galena(), request, "");
            }
            standardStreams.println("");
        }
    }

    private void obey(ShellCommand command, String argument) {
        String choice = Sql.fold(argument);
        if (!command.choices().isEmpty() && !command.choices().contains(choice)) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "Write " + command.usage() + ".");
        }
        switch (command) {
            case TABLES -> {
                if (argument.isEmpty()) {
                    list(project.names());
                } else {
                    describe(find(argument));
                }
            }
            case FORMAT ->
                context = new CommandContext(
                        standardStreams, context.project(), OutputFormat.valueOf(choice.toUpperCase(Locale.ROOT)));
            case SOURCE -> sourceOnly = choice.equals("on");
            case HELP -> help();
            case QUIT -> ended = true;
        }
    }

    private void list(List<Relation> relations) {
        show(
                TextTable.left("name", "kind", "holds"),
                relations.stream()
                        .map(relation -> List.of(relation.name(), relation.kind(), contents(relation)))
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
        List<Relation> relations = project.names();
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
        List<List<String>> rows = new ArrayList<>();
        relation.queryable()
                .columns()
                .forEach(column -> rows.add(List.of(column.name(), column.type().toString())));
        relation.measures()
                .forEach(measure -> rows.add(
                        List.of("measure(" + measure.name() + ")", measure.sql().value())));
        show(TextTable.left("name", "is"), rows);
    }

    private void help() {
        List<List<String>> rows = new ArrayList<>(List.of(
                List.of("SELECT ...;", "Answers a statement, which may take several lines."),
                List.of("EXPLAIN SELECT ...;", "Shows how it would be answered.")));
        for (ShellCommand command : ShellCommand.values()) {
            rows.add(List.of(command.usage(), command.description()));
        }
        rows.add(List.of("Tab", "Completes a keyword, table, column or measure."));
        rows.add(List.of("Up, Ctrl-R", "Recalls or searches earlier statements."));
        rows.add(List.of("Ctrl-C", "Cancels the running statement, or drops what was typed."));
        show(TextTable.left("type", "what it does"), rows);
    }

    private void show(List<TextTable.Column> columns, List<List<String>> rows) {
        new TextTable(standardStreams, columns).print(rows);
        standardStreams.println("");
    }
}
