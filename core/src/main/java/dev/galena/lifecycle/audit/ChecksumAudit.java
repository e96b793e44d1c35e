package dev.galena.lifecycle.audit;

import dev.galena.catalog.ChecksumVerifier;
import dev.galena.catalog.CubeState;
import dev.galena.catalog.Layer;
import dev.galena.catalog.Segment;
import dev.galena.catalog.SegmentPart;
import dev.galena.catalog.StoredFile;
import dev.galena.engine.Cancellation;
import dev.galena.model.time.PeriodSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares every file of a cube with the checksum that the catalog has for it. */
final class ChecksumAudit {
    private final CubeState state;
    private final List<StoredFile> files;
    private final Map<StoredFile, String> damage;

    ChecksumAudit(ChecksumVerifier stored, CubeState state, Cancellation cancellation) {
        this.state = state;
        files = state.files().distinct().toList();
        damage = stored.verify(state.cube(), files, cancellation);
    }

    List<AuditFinding> findings() {
        List<AuditFinding> findings = new ArrayList<>();
        for (Segment segment : state.segments()) {
            for (SegmentPart part : segment.partsAndAppends()) {
                damage(part.layer().files())
                        .ifPresent(detail -> findings.add(AuditFinding.inPeriods(segment, part.periods(), detail)));
            }
            segment.rollUp()
                    .flatMap(layer -> damage(layer.files()))
                    .ifPresent(detail -> findings.add(AuditFinding.inRollUp(segment, "in its roll-up, " + detail)));
        }
        state.settings()
                .dictionaries()
                .forEach((id, entries) -> damage(entries.stream()).ifPresent(detail -> {
                    for (Segment segment : state.segments()) {
                        PeriodSet numbered = segment.periodsEncodedWith(id);
                        if (!numbered.isEmpty()) {
                            findings.add(new AuditFinding(
                                    AuditFinding.Kind.PERIODS,
                                    segment,
                                    numbered,
                                    Optional.of(id),
                                    "in a dictionary that it uses, " + detail));
                        }
                    }
                }));
        return findings;
    }

    boolean isIntact(Layer layer) {
        return damage(layer.files()).isEmpty();
    }

    int filesRead() {
        return files.size();
    }

    private Optional<String> damage(Stream<StoredFile> some) {
        List<String> causes =
                some.flatMap(file -> Stream.ofNullable(damage.get(file))).toList();
        return causes.isEmpty() ? Optional.empty() : Optional.of(ChecksumVerifier.describe(causes));
    }
}
