package dev.galena.lifecycle.audit;

import dev.galena.lifecycle.AuditOptions;
import dev.galena.lifecycle.AuditReport;
import dev.galena.lifecycle.DamageRepair;
import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.model.CubeDefinition;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.Timeline;
import dev.galena.segment.Progress;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.SourceReadRetry;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Checks a cube against its checksums and its source, records what is wrong, and repairs it if asked to. */
public final class Auditor {
    private final Workspace workspace;
    private final CubeDefinition cube;
    private final AuditOptions options;

    public Auditor(Workspace workspace, CubeDefinition cube, AuditOptions options) {
        this.workspace = workspace;
        this.cube = cube;
        this.options = options;
    }

    public AuditReport run() {
        CubeDefinition.Audit settings = cube.policy().audit();
        Timeline timeline = new Timeline(workspace.model().zone(), cube.time().grain());
        Optional<PeriodSet> requested = options.range()
                .map(range -> PeriodSet.of(timeline.parseRange(
                        range.from().orElseThrow(), range.to().orElseThrow())))
                .or(() -> Optional.of(PeriodSet.ALL).filter(all -> options.all()));
        AuditRun first = runPass(auditRun -> requested.ifPresentOrElse(
                periods -> auditRun.check(periods, periods),
                () -> auditRun.checkSample(options.sample().orElse(settings.sample()), settings.tolerance())));
        PeriodSet scope = requested.orElse(PeriodSet.ALL);
        return options.repair() && !first.findings().isEmpty()
                ? repair(first, scope)
                : first.report(scope, PeriodSet.EMPTY, List.of());
    }

    private AuditReport repair(AuditRun first, PeriodSet scope) {
        List<AuditFinding> findings = first.findings();
        UpdateOptions updateOptions = UpdateOptions.defaults()
                .withUser(options.user())
                .withProgress(options.progress())
                .withCancellation(options.cancellation());
        List<UpdateReport.Failure> failures =
                new ArrayList<>(DamageRepair.run(workspace, cube, updateOptions).failures());

        PeriodSet wrong = PeriodSet.unionOf(findings.stream().map(AuditFinding::periods));
        List<AuditFinding> remaining = runPass(
                        second -> second.check(AuditFinding.periodsOf(findings, AuditFinding.Kind.PERIODS), wrong))
                .findings();
        if (failures.isEmpty()) {
            remaining.forEach(finding -> failures.add(new UpdateReport.Failure(
                    cube.name(),
                    ErrorCode.STORAGE,
                    finding.toMismatch().range() + " is still wrong after the repair: " + finding.detail())));
        }
        PeriodSet stillWrong = PeriodSet.unionOf(remaining.stream().map(AuditFinding::periods));
        PeriodSet repaired = PeriodSet.unionOf(
                findings.stream().map(AuditFinding::periods).filter(periods -> !periods.overlaps(stillWrong)));
        return first.report(scope, repaired, List.copyOf(failures));
    }

    private AuditRun runPass(Consumer<AuditRun> checks) {
        return workspace.runJob(
                options.cancellation(),
                note -> options.progress().report(new Progress.Step(cube.name(), Progress.Phase.SPARK, note, 0, 0)),
                () -> SourceReadRetry.retrying(again -> {
                    // Files that were restored from a backup are cleared of their damage first, so that their periods
                    // are compared too.
                    workspace
                            .checksumVerifier()
                            .verifySuspects(workspace.catalog().contents().cube(cube.name()), options.cancellation());
                    try (Snapshot snapshot = workspace.snapshot(Duration.ZERO)) {
                        AuditRun auditRun = new AuditRun(snapshot, cube, options);
                        checks.accept(auditRun);
                        auditRun.recordDamage();
                        return auditRun;
                    }
                }));
    }
}
