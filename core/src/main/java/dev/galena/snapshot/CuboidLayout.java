package dev.galena.snapshot;

import dev.galena.catalog.CubeState;
import dev.galena.catalog.CuboidFile;
import dev.galena.catalog.Layer;
import dev.galena.catalog.SegmentPart;
import dev.galena.measure.AggregateFormula;
import dev.galena.measure.AggregateFormulas;
import dev.galena.measure.Measure;
import dev.galena.measure.SketchMeasure;
import dev.galena.measure.StoredColumn;
import dev.galena.model.AggregateCall;
import dev.galena.model.Cube;
import dev.galena.model.CubeDefinition;
import dev.galena.model.Dimension;
import dev.galena.model.Join;
import dev.galena.model.StarSchema;
import dev.galena.model.UnsupportedSqlException;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Operator;
import dev.galena.sql.SqlType;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The columns that a cube's cuboids have under the current model: time keys, join flags, dimensions and states. */
public final class CuboidLayout {
    private final Cube cube;
    private final Dialect dialect;
    private final AggregateFormulas formulas;
    private final List<Key> timeKeys;
    private final List<Key> dimensions;
    private final Map<String, Key> joinFlags = new LinkedHashMap<>();
    private final Map<String, AggregateFormula> formulasByName = new LinkedHashMap<>();
    private final Map<String, Measure> measures = new LinkedHashMap<>();
    private final Map<String, StoredColumn> columns = new LinkedHashMap<>();
    /** The definitions of the counts that are stored only for the sake of a distinct count, by that of its bitmap. */
    private final Map<String, String> impliedCounts = new HashMap<>();

    private final Map<Set<String>, CuboidLayout> withoutCounts = new ConcurrentHashMap<>();

    /** A column that cuboids group by, and its value in a joined row. */
    public record Key(Dimension dimension, StoredColumn column) {}

    public CuboidLayout(Cube cube, Dialect dialect) {
        this(cube, dialect, Set.of());
    }

    private CuboidLayout(Cube cube, Dialect dialect, Set<String> omittedCounts) {
        this.dialect = dialect;
        this.cube = cube;
        StarSchema star = cube.star();
        formulas = new AggregateFormulas(star, dialect, star::typeOf);
        timeKeys = cube.time().keys().stream()
                .map(key -> key("time", key, key.expression()))
                .toList();
        dimensions = cube.dimensions().stream()
                .map(key -> key("dim", key, key.expression()))
                .toList();
        for (Join join : cube.storedJoins()) {
            Expression matched = new Expression.Operation(
                    Operator.IS_NOT_NULL, new Expression.Column(join.id(), JoinedRowSource.MATCHED));
            joinFlags.put(
                    join.id(),
                    key(
                            "join",
                            new Dimension(join.alias(), matched, SqlType.BOOLEAN),
                            Expression.and(join.conditions())));
        }
        add(formulas.rowCount());
        cube.measures().forEach(this::addDeclared);
        cube.measures().forEach(measure -> addImpliedCount(AggregateCall.of(measure.call()), omittedCounts));
        columns.put(StoredColumn.PERIOD.definition(), StoredColumn.PERIOD);
        Stream.concat(
                        keys().stream().map(Key::column),
                        measures.values().stream().flatMap(measure -> measure.columns().stream()))
                .forEach(column -> columns.put(column.definition(), column));
    }

    private Key key(String prefix, Dimension dimension, Expression identity) {
        return new Key(dimension, StoredColumn.of(prefix, identity, cube.star(), dimension.type(), ""));
    }

    private void addDeclared(Cube.NamedMeasure measure) {
        CubeDefinition.MeasureEntry entry = measure.entry();
        AggregateCall aggregate = AggregateCall.of(measure.call());
        try {
            if (entry.precision().isPresent() && !aggregate.function().equals("approx_count_distinct")) {
                throw new UnsupportedSqlException("Only approx_count_distinct takes a `precision`.");
            }
            if (entry.overTime().isPresent() && !aggregate.function().matches("count|sum|avg|min|max")) {
                throw new UnsupportedSqlException("`over_time` goes with count, sum, avg, min and max.");
            }
            AggregateFormula formula =
                    formulas.of(aggregate, entry.precision().orElse(AggregateFormulas.DEFAULT_PRECISION));
            formulasByName.put(measure.name(), formula);
            formulas.measuresToStore(aggregate, formula).forEach(this::add);
        } catch (UnsupportedSqlException fault) {
            throw entry.sql().position().error(fault.getMessage());
        }
    }

    /** An exact distinct count is stored with the count of its value, which tells whether a group has NULLs. */
    private void addImpliedCount(AggregateCall aggregate, Set<String> omitted) {
        if (!aggregate.function().equals("count")
                || !aggregate.distinct()
                || !aggregate.conditions().isEmpty()) {
            return;
        }
        AggregateCall plain = new AggregateCall("count", false, aggregate.argument(), List.of(), List.of());
        Measure count = formulas.of(plain, AggregateFormulas.DEFAULT_PRECISION)
                .measures()
                .get(0);
        String definition = count.columns().get(0).definition();
        if (!measures.containsKey(definition) && !omitted.contains(definition)) {
            add(count);
            impliedCounts.put(formulas.bitmap(aggregate).column().definition(), definition);
        }
    }

    /**
     * This layout without the implied counts that a cube was built without. Adding one would rebuild every period, so
     * that waits until the model declares it.
     */
    CuboidLayout continuing(CubeState state) {
        Set<String> omitted = new HashSet<>();
        if (!impliedCounts.isEmpty()) {
            newestLayer(state)
                    .ifPresent(layer -> impliedCounts.forEach((bitmap, count) -> {
                        if (layer.column(bitmap).isPresent()
                                && layer.column(count).isEmpty()) {
                            omitted.add(count);
                        }
                    }));
        }
        return omitted.isEmpty()
                ? this
                : withoutCounts.computeIfAbsent(omitted, counts -> new CuboidLayout(cube, dialect, counts));
    }

    private static Optional<Layer> newestLayer(CubeState state) {
        for (int i = state.segments().size() - 1; i >= 0; i--) {
            List<SegmentPart> parts = state.segments().get(i).parts();
            if (!parts.isEmpty()) {
                return Optional.of(parts.get(parts.size() - 1).layer());
            }
        }
        return Optional.empty();
    }

    private void add(Measure measure) {
        measures.putIfAbsent(measure.columns().get(0).definition(), measure);
    }

    public Cube cube() {
        return cube;
    }

    public List<Key> timeKeys() {
        return timeKeys;
    }

    public Key timeKey(Dimension key) {
        return timeKeys.get(cube.time().keys().indexOf(key));
    }

    /** In the order of {@link Cube#dimensions}. */
    public List<Key> dimensions() {
        return dimensions;
    }

    /**
     * The column that tells whether a row found a match in a stored join. Every cuboid has these flags, so one cube
     * serves both inner and left joins.
     */
    public Key joinFlag(String join) {
        return Objects.requireNonNull(joinFlags.get(join));
    }

    /** The flag of each stored join. */
    public Collection<Key> joinFlags() {
        return Collections.unmodifiableCollection(joinFlags.values());
    }

    /** Time keys, flags and dimensions. */
    public List<Key> keys() {
        return Stream.of(timeKeys, joinFlags.values(), dimensions)
                .flatMap(Collection::stream)
                .toList();
    }

    public Collection<Measure> measures() {
        return Collections.unmodifiableCollection(measures.values());
    }

    public Measure rowCount() {
        return formulas.rowCount();
    }

    /** The model's measures by name. */
    public Map<String, AggregateFormula> formulas() {
        return Collections.unmodifiableMap(formulasByName);
    }

    public boolean stores(Measure measure) {
        return measure.columns().stream().allMatch(this::stores);
    }

    public boolean stores(StoredColumn column) {
        return column.equals(columns.get(column.definition()));
    }

    public boolean hasSketches() {
        return measures.values().stream().anyMatch(SketchMeasure.class::isInstance);
    }

    public List<StoredColumn> columns() {
        return List.copyOf(columns.values());
    }

    /** Whether a layer has exactly the columns and join keys that a build would give it now. */
    public boolean matches(Layer layer) {
        return layer.columns().size() == columns.size()
                && layer.columns().stream().allMatch(this::stores)
                && cube.storedJoins().stream()
                        .allMatch(join -> layer.keysOf(join.id())
                                .filter(keys -> keys.attributes().equals(cube.attributesOf(join)))
                                .isPresent());
    }

    /** Whether a layer holds one of these columns, but read with another type or format. */
    public boolean wasReadDifferently(Layer layer) {
        return layer.columns().stream().anyMatch(column -> columns.containsKey(column.definition()) && !stores(column));
    }

    /** The names of the dimensions that a file groups by, time first. */
    public List<String> dimensionNames(CuboidFile cuboid) {
        return Stream.concat(timeKeys.stream().limit(1), dimensions.stream())
                .filter(key -> cuboid.columns().stream()
                        .anyMatch(name -> name.startsWith(key.column().definition())))
                .map(key -> key.dimension().name())
                .toList();
    }
}
