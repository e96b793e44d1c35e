package dev.galena.catalog;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What has been found wrong with a cube, each with its cause. An entry lasts as long as the cube uses what it names.
 *
 * @param files those that are missing or fail their checksums, by folder and name
 * @param periods those in which an audit found wrong values, by build and number, because a merge copies the values
 * @param rollUps those in which an audit found wrong values, by their folders
 */
public record DamageRecord(Map<String, String> files, Map<String, String> periods, Map<String, String> rollUps) {
    public static final DamageRecord NONE = new DamageRecord(Map.of(), Map.of(), Map.of());

    public static DamageRecord inFile(StoredFile file, String cause) {
        return new DamageRecord(Map.of(key(file), cause), Map.of(), Map.of());
    }

    public static DamageRecord inPeriod(int period, BuiltPeriod built, String cause) {
        return new DamageRecord(Map.of(), Map.of(key(period, built), cause), Map.of());
    }

    public static DamageRecord inRollUp(Layer rollUp, String cause) {
        return new DamageRecord(Map.of(), Map.of(), Map.of(key(rollUp), cause));
    }

    public static DamageRecord union(Iterable<DamageRecord> all) {
        DamageRecord sum = new DamageRecord(new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
        for (DamageRecord one : all) {
            sum.files.putAll(one.files);
            sum.periods.putAll(one.periods);
            sum.rollUps.putAll(one.rollUps);
        }
        return sum;
    }

    public boolean isEmpty() {
        return equals(NONE);
    }

    public Optional<String> of(StoredFile file) {
        return files.isEmpty() ? Optional.empty() : Optional.ofNullable(files.get(key(file)));
    }

    public Optional<String> of(int period, BuiltPeriod built) {
        return Optional.ofNullable(periods.get(key(period, built)));
    }

    /** Only wrong values. Damage to its files is listed by file. */
    public Optional<String> ofRollUp(Segment segment) {
        return segment.rollUp().map(rollUp -> rollUps.get(key(rollUp)));
    }

    /** Without what the other names, whatever its causes. */
    DamageRecord minus(DamageRecord other) {
        DamageRecord left = union(Set.of(this));
        left.files.keySet().removeAll(other.files.keySet());
        left.periods.keySet().removeAll(other.periods.keySet());
        left.rollUps.keySet().removeAll(other.rollUps.keySet());
        return left;
    }

    /** Only what a state of the cube uses. */
    DamageRecord restrictedTo(CubeState state) {
        if (isEmpty()) {
            return NONE;
        }
        DamageRecord left = union(Set.of(this));
        left.files.keySet().retainAll(state.files().map(DamageRecord::key).collect(Collectors.toSet()));
        left.periods
                .keySet()
                .retainAll(state.segments().stream()
                        .flatMap(segment -> segment.periods().entrySet().stream())
                        .map(period -> key(period.getKey(), period.getValue()))
                        .collect(Collectors.toSet()));
        left.rollUps
                .keySet()
                .retainAll(state.segments().stream()
                        .flatMap(segment -> segment.rollUp().stream())
                        .map(DamageRecord::key)
                        .collect(Collectors.toSet()));
        return left;
    }

    private static String key(StoredFile file) {
        return file.folder() + "/" + file.name();
    }

    private static String key(Layer rollUp) {
        return rollUp.cuboids().get(0).file().folder();
    }

    private static String key(int period, BuiltPeriod built) {
        return built.build() + "/" + period;
    }
}
