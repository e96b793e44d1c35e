package dev.galena.cli.command;

import dev.galena.Galena;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.shell.Shell;
import dev.galena.query.QueryRequest;
import dev.galena.query.QueryUser;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.StatementSplitter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "query",
        description = {
            "Answers SQL, from the cubes where they serve and else from the source.",
            "With no SQL it opens a shell, or answers the statements that are piped to it."
        },
        footer = {
            "  galena query \"SELECT city, measure(gmv) FROM sales_cube GROUP BY city\"",
            "  galena query --file report.sql --format json",
            "  galena query"
        })
final class QueryCommand extends Subcommand {
    private static final int MAX_SCRIPT_BYTES = 64 << 20;

    @Parameters(arity = "0..1", paramLabel = "SQL", description = "One read-only statement.")
    private @Nullable String sql;

    @Option(
            names = "--file",
            paramLabel = "F",
            description = "Runs each statement in a UTF-8 file; - is standard input.")
    private @Nullable String file;

    @Option(names = "--source", description = "Bypasses the cubes.")
    private boolean sourceOnly;

    @Mixin
    private final AsUserOption as = new AsUserOption();

    @Override
    boolean writesCsv() {
        return true;
    }

    @Override
    int run(CommandContext context) {
        StandardStreams streams = context.streams();
        Optional<QueryUser> user = as.user(context);
        if (sql != null) {
            if (file != null) {
                throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "Give either a statement or --file, not both.");
            }
            QueryRequest request = request(sql, user);
            return context.withProject(galena -> context.queryOutput().runAndPrint(galena, request, Optional.empty()));
        }
        if (file == null && streams.capabilities().input()) {
            if (streams.capabilities().output()) {
                if (user.isPresent()) {
                    throw new GalenaException(
                            ErrorCode.INVALID_ARGUMENT,
                            "The shell sees everything. With --as, give a statement or --file.");
                }
                Shell.run(context.project(), context.queryOutput(), sourceOnly);
                return 0;
            }
            streams.printError(
                    "note: The output is not a terminal, so no shell opens. Type statements, and then Ctrl-D.");
        }
        List<StatementSplitter.Statement> script =
                StatementSplitter.split(readScript(file == null ? "-" : file, streams));
        if (file == null && script.isEmpty()) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Standard input holds no statement. Give one in quotes, or --file; at a terminal, a shell opens.");
        }
        return context.withProject(galena -> runScript(context, galena, script, user));
    }

    private QueryRequest request(String statement, Optional<QueryUser> user) {
        return AsUserOption.request(statement, user).withSourceOnly(sourceOnly);
    }

    private int runScript(
            CommandContext context, Galena galena, List<StatementSplitter.Statement> script, Optional<QueryUser> user) {
        int status = 0;
        for (int index = 0; index < script.size(); index++) {
            if (index > 0 && !context.wantsJson()) {
                context.streams().println("");
            }
            StatementSplitter.Statement statement = script.get(index);
            status = Math.max(
                    status,
                    context.queryOutput()
                            .runAndPrint(galena, request(statement.sql(), user), Optional.of(statement.start())));
        }
        return status;
    }

    private static String readScript(String file, StandardStreams streams) {
        String name = file.equals("-") ? "Standard input" : file;
        try (InputStream input = file.equals("-") ? streams.input() : Files.newInputStream(Path.of(file))) {
            byte[] bytes = input.readNBytes(MAX_SCRIPT_BYTES + 1);
            if (bytes.length > MAX_SCRIPT_BYTES) {
                throw new GalenaException(
                        ErrorCode.LIMIT_EXCEEDED, name + " is larger than 64 MiB, the limit for a script.");
            }
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
        } catch (CharacterCodingException fault) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT, name + " is not UTF-8 text. Save it as UTF-8.", fault);
        } catch (NoSuchFileException fault) {
            throw new GalenaException(
                    ErrorCode.INVALID_ARGUMENT,
                    "There is no file " + Path.of(file).toAbsolutePath() + ".",
                    fault);
        } catch (IOException fault) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, name + " cannot be read: " + fault, fault);
        }
    }
}
