package dev.galena.catalog;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The damage that has been found in a cube. Each map's values are the causes. An entry lasts as long as the cube uses
 * the file, period or roll-up that it names.
 *
 * @param files the files that are missing or fail their checksums, by folder and name
 * @param periods the periods in which an audit found wrong values. The key is the build's id and the period's number,
 *     not a file, because a merge copies wrong values into new files.
 * @param rollUps the roll-ups in which an audit found wrong values, by folder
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

    /** Why a segment's roll-up has wrong values, if it has. Damage to its files is recorded by file. */
    public Optional<String> ofRollUp(Segment segment) {
        return segment.rollUp().map(rollUp -> rollUps.get(key(rollUp)));
    }

    /** This record without the other's keys, whatever their causes. */
    DamageRecord minus(DamageRecord other) {
        DamageRecord left = union(Set.of(this));
        left.files.keySet().removeAll(other.files.keySet());
        left.periods.keySet().removeAll(other.periods.keySet());
        left.rollUps.keySet().removeAll(other.rollUps.keySet());
        return left;
    }

    /** Only the entries for what a state of the cube uses. */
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
