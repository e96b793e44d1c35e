package dev.galena.catalog;

import dev.galena.model.time.PeriodSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A cube's segments, settings and known damage at one version of the catalog.
 *
 * @param version the catalog's version when the cube last changed
 * @param segments in order of time
 */
public record CubeState(String cube, long version, List<Segment> segments, CubeSettings settings, DamageRecord damage) {
    public CubeState(String cube, long version, List<Segment> segments, CubeSettings settings) {
        this(cube, version, segments, settings, DamageRecord.NONE);
    }

    public static CubeState empty(String cube) {
        return new CubeState(cube, 0, List.of(), CubeSettings.NONE);
    }

    /** This state with the entries of a damage record that apply to it. */
    CubeState withDamage(DamageRecord found) {
        return new CubeState(cube, version, segments, settings, found.restrictedTo(this));
    }

    public Stream<StoredFile> files() {
        return Stream.concat(
                segments.stream().flatMap(Segment::files).distinct(),
                settings.dictionaries().values().stream().flatMap(List::stream));
    }

    /** The files that hold some periods: their layers, their segments' roll-ups, and the dictionaries of both. */
    public Stream<StoredFile> filesOf(PeriodSet periods) {
        return segments.stream()
                .filter(segment -> periods.overlaps(segment.range()))
                .flatMap(segment -> Stream.concat(
                        segment.partsAndAppends().stream()
                                .filter(part -> part.periods().overlaps(periods))
                                .map(SegmentPart::layer),
                        segment.rollUp().stream()))
                .flatMap(this::filesWithDictionaries)
                .distinct();
    }

    private Stream<StoredFile> filesWithDictionaries(Layer layer) {
        return Stream.concat(
                layer.files(),
                layer.columns().stream()
                        .flatMap(
                                column -> settings.dictionaries().getOrDefault(column.encoding(), List.of()).stream()));
    }

    public Set<String> folders() {
        return files().map(StoredFile::folder).collect(Collectors.toSet());
    }

    /**
     * The periods with damaged files or wrong values, each with the cause. Only their source or a backup can repair
     * them. A damaged roll-up does not count: see {@link #rollUpDamage}.
     */
    public SortedMap<Integer, String> damagedPeriods() {
        SortedMap<Integer, String> causes = periodsWithWrongValues();
        if (!damage.files().isEmpty()) {
            segments.stream()
                    .flatMap(segment -> segment.partsAndAppends().stream())
                    .forEach(part -> firstDamage(filesWithDictionaries(part.layer()))
                            .ifPresent(cause -> part.periods().periods().forEach(period -> causes.put(period, cause))));
        }
        return causes;
    }

    /**
     * The periods in which an audit found wrong values. Their files pass their checksums, so only this record keeps
     * them from being read.
     */
    public SortedMap<Integer, String> periodsWithWrongValues() {
        SortedMap<Integer, String> causes = new TreeMap<>();
        if (!damage.periods().isEmpty()) {
            segments.forEach(segment -> segment.periods()
                    .forEach(
                            (period, built) -> damage.of(period, built).ifPresent(cause -> causes.put(period, cause))));
        }
        return causes;
    }

    /** Why a segment's roll-up must not be read. It can be derived again from the segment's parts. */
    public Optional<String> rollUpDamage(Segment segment) {
        return damage.isEmpty()
                ? Optional.empty()
                : damage.ofRollUp(segment)
                        .or(() -> firstDamage(segment.rollUp().stream().flatMap(Layer::files)));
    }

    private Optional<String> firstDamage(Stream<StoredFile> files) {
        return files.flatMap(file -> damage.of(file).stream()).findFirst();
    }
}
