package dev.galena.cli;

import dev.galena.cli.command.GalenaCommand;
import dev.galena.cli.output.StandardStreams;
import dev.galena.cli.output.TerminalCapabilities;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.util.concurrent.CompletableFuture;

/** The entry point that the start scripts name. It runs {@link GalenaCommand} on this process's streams. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        // Not System.out, which hides a closed pipe and a full disk.
        StandardStreams streams = new StandardStreams(
                System.in, new FileOutputStream(FileDescriptor.out), System.err, TerminalCapabilities.detect());
        CompletableFuture<?> preloading = GalenaCommand.usesLibraries(arguments)
                ? CompletableFuture.runAsync(
                        LibraryPreloader::run, work -> new Thread(work, "galena-preloader").start())
                : CompletableFuture.completedFuture(null);
        int status = GalenaCommand.run(streams, arguments);
        // DuckDB must not be running at the exit. A library that failed to load has been reported by the command.
        preloading.exceptionally(fault -> null).join();
        System.exit(status);
    }
}
