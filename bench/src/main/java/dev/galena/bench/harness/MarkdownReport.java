package dev.galena.bench.harness;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;

/** Prints Markdown as results arrive, and all targets at the end. */
public final class MarkdownReport {
    private final PrintStream output;
    private final List<List<String>> targets = new ArrayList<>();

    public MarkdownReport(PrintStream output) {
        this.output = output;
    }

    public void heading(String text) {
        note("### " + text);
    }

    public void note(String text) {
        output.println(text);
        output.println();
    }

    public void table(List<String> header, List<List<String>> rows) {
        line(header);
        output.println("|---" + "|--:".repeat(header.size() - 1) + "|");
        rows.forEach(this::line);
        output.println();
    }

    private void line(List<String> cells) {
        output.println("| " + String.join(" | ", cells) + " |");
    }

    public void atLeast(String what, double measured, double target, DoubleFunction<String> unit) {
        target(what, unit.apply(measured), "at least " + unit.apply(target), measured >= target);
    }

    public void atMost(String what, double measured, double target, DoubleFunction<String> unit) {
        target(what, unit.apply(measured), "at most " + unit.apply(target), measured <= target);
    }

    private void target(String what, String measured, String target, boolean met) {
        targets.add(List.of(what, measured, target, met ? "met" : "**missed**"));
        BenchRun.progress(what + ": " + measured + ", target " + target);
    }

    public void failure(String workload, Exception fault) {
        note("Failed: " + fault);
        fault.printStackTrace(System.err);
        targets.add(List.of(workload, "failed", "runs, with right answers", "**missed**"));
    }

    public void finish() {
        heading("targets");
        table(List.of("what", "measured", "target", "result"), targets);
    }
}
