package dev.galena.simulation;

import dev.galena.query.QueryResult;
import dev.galena.query.Route;
import dev.galena.sql.ErrorCode;
import dev.galena.testing.Rows;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The answers, routes and errors that the rules allow for a query, given the cube that serves it, if any. */
final class ExpectedAnswers {
    private static final int MAX_ANSWERS = 512;

    private final SimulatedQuery query;
    private final Optional<ExpectedCube> serving;
    private final List<ExpectedCube> cubes;
    private final SimulatedSource source;
    private final DamageInjector damage;

    /**
     * The allowed rows for each day, and for each undated row. An answer takes one choice from each entry. Most entries
     * have one choice. An entry with none means that the query must fail.
     */
    private final List<Set<Set<JoinedOrder>>> parts = new ArrayList<>();

    private final Set<ErrorCode> errors = EnumSet.noneOf(ErrorCode.class);
    private final Set<Integer> partialDays = new TreeSet<>();
    private final Set<String> notes = new TreeSet<>();
    private TriState readsSource = TriState.NO;
    private boolean readsCube;

    ExpectedAnswers(
            SimulatedQuery query,
            Optional<ExpectedCube> serving,
            List<ExpectedCube> cubes,
            SimulatedSource source,
            DamageInjector damage) {
        this.query = query;
        this.serving = serving;
        this.cubes = cubes;
        this.source = source;
        this.damage = damage;
        Set<Integer> days = source.days(query.table());
        cubes.forEach(cube -> days.addAll(cube.days()));
        Days.where(days, query::selects).forEach(this::expect);
    }

    private void expect(int day) {
        DayInputs inputs = source.inputs(query.table(), day);
        TriState served =
                serving.map(cube -> cube.lacks(day, query.features()).not()).orElse(TriState.NO);
        TriState frozen =
                serving.map(cube -> cube.isFrozen(day)).orElse(TriState.NO).and(served);
        TriState fresh =
                serving.map(cube -> cube.isStale(day).not()).orElse(TriState.NO).and(served);
        if (day == Days.UNDATED) {
            Set<Order> orders = new HashSet<>(inputs.orders());
            cubes.forEach(cube -> orders.addAll(cube.undated().orders()));
            orders.forEach(order -> expectUndated(order, inputs));
        } else {
            expectDated(day, inputs, frozen);
        }
        TriState stored = frozen.or(fresh);
        readsSource = readsSource.or(stored.not().and(TriState.of(inputs.exist(), true)));
        TriState appended = serving.map(cube -> cube.isAppended(day)).orElse(TriState.NO);
        readsCube |= stored.or(appended).isCertain()
                && !serving.orElseThrow().builtFrom(day).rows().isEmpty();
    }

    private void expectDated(int day, DayInputs inputs, TriState frozen) {
        Set<Set<JoinedOrder>> choices = new LinkedHashSet<>();
        if (!frozen.isCertain() && cubes.stream().noneMatch(cube -> isPartial(inputs, cube, day))) {
            choices.add(rows(inputs));
        }
        if (frozen.isPossible() && !serving.orElseThrow().wasBuiltPartial(day, cubes)) {
            choices.add(rows(serving.orElseThrow().builtFrom(day)));
        }
        if (cubes.stream().anyMatch(cube -> mayRefuse(cube, day, frozen))) {
            errors.add(ErrorCode.SEALED);
        }
        if (frozen.isCertain()) {
            notes.add("answers with frozen days");
        }
        add(day, choices);
    }

    private void expectUndated(Order order, DayInputs inputs) {
        TriState frozen = serving.map(cube -> cube.undated().isFrozen(order)).orElse(TriState.NO);
        boolean frozenInSomeCube = source.includes(query.table(), order)
                && cubes.stream()
                        .anyMatch(cube -> cube.undated().isFrozen(order).isCertain());
        Set<Set<JoinedOrder>> choices = new LinkedHashSet<>();
        if (!frozenInSomeCube) {
            choices.add(inputs.rows().containsKey(order) ? Set.of(inputs.rows().get(order)) : Set.of());
        }
        if (frozen.isPossible()) {
            ExpectedUndatedRows record = serving.orElseThrow().undated();
            record.versions(order).forEach(row -> choices.add(Set.of(row)));
            if (record.mayBeIgnored(order)) {
                choices.add(Set.of());
            }
            if (record.mayCountTwice(order)) {
                add(
                        Days.UNDATED,
                        Set.copyOf(Stream.concat(choices.stream(), Stream.of(Set.<JoinedOrder>of()))
                                .toList()));
            }
        }
        for (ExpectedCube cube : cubes) {
            boolean answers =
                    serving.equals(Optional.of(cube)) && cube.undated().hasFeatures(order, query.features());
            if (!answers && cube.undated().isFrozen(order).isPossible()) {
                errors.add(ErrorCode.SEALED);
            }
        }
        if (frozen.isCertain()) {
            notes.add("answers with frozen undated rows");
        }
        add(Days.UNDATED, choices);
    }

    private void add(int day, Set<Set<JoinedOrder>> choices) {
        parts.add(choices);
        if (choices.isEmpty()) {
            partialDays.add(day);
        }
    }

    /** Whether the source lacks something of a day that a cube has sealed. */
    private boolean isPartial(DayInputs inputs, ExpectedCube cube, int day) {
        Set<Order> reached = cube.builtFrom(day).only(query.table()::includes).orders();
        return !Days.common(reached, cube.sealedOnlyCopies(day)).isEmpty()
                || (cube.isFrozen(day).isCertain()
                        && !source.hasSnapshot(day)
                        && query.features().contains(CubeFeature.CITY)
                        && cube.spec().features().contains(CubeFeature.CITY)
                        && cube.lacks(day, Set.of(CubeFeature.CITY)) == TriState.NO
                        && ExpectedCube.joinedValuesDiffer(cube.builtFrom(day), inputs, CubeFeature.CITY));
    }

    /**
     * A query may be refused for a frozen day, unless it reads that day from the cube that froze it or from one with
     * the same rows.
     */
    private boolean mayRefuse(ExpectedCube cube, int day, TriState answeredFrozen) {
        return cube.isFrozen(day).isPossible()
                && (!answeredFrozen.isCertain()
                        || !serving.orElseThrow()
                                .builtFrom(day)
                                .orders()
                                .equals(cube.builtFrom(day).orders()));
    }

    private static Set<JoinedOrder> rows(DayInputs inputs) {
        return Set.copyOf(inputs.rows().values());
    }

    boolean allows(ErrorCode code) {
        return errors.contains(code)
                || ((code == ErrorCode.SEALED || code == ErrorCode.STORAGE)
                        && cubes.stream().anyMatch(damage::mayBeBeyondRepair));
    }

    /** Whether the rules allow too many answers to list. */
    boolean isUndecided() {
        return parts.stream().mapToDouble(Set::size).reduce(1, (some, more) -> some * more) > MAX_ANSWERS;
    }

    /** Labels for {@link CoverageCounts}, which say what kind of answer was checked. */
    Set<String> notes() {
        return Stream.concat(
                        notes.stream(),
                        parts.stream()
                                .filter(choices -> choices.size() > 1)
                                .limit(1)
                                .map(choices -> "answers with a choice"))
                .collect(Collectors.toSet());
    }

    /** What is wrong with a result's rows, if anything. */
    Optional<String> wrongRows(QueryResult result) {
        if (!partialDays.isEmpty()) {
            return Optional.of("it must fail with SEALED for days " + partialDays);
        }
        List<List<JoinedOrder>> answers = List.of(List.of());
        for (Set<Set<JoinedOrder>> choices : parts) {
            answers = answers.stream()
                    .flatMap(rows -> choices.stream().map(choice -> joined(rows, choice)))
                    .toList();
        }
        Optional<String> difference = Optional.empty();
        for (List<JoinedOrder> rows : answers) {
            difference = Rows.difference(result.rows(), query.answer(rows, source), false);
            if (difference.isEmpty()) {
                break;
            }
        }
        return difference;
    }

    Optional<String> wrongRoute(Route route) {
        Set<Route> routes = EnumSet.allOf(Route.class);
        if (serving.isEmpty()) {
            routes.removeIf(other -> other != Route.SOURCE && query.table() != OrdersTable.JOINED);
        } else if (damage.affectedDays(serving.get()).isEmpty()) {
            routes.removeIf(other -> other == Route.CUBE
                    ? readsSource.isCertain()
                    : !readsSource.isPossible() || (other == Route.SOURCE && readsCube));
        }
        return routes.contains(route) ? Optional.empty() : Optional.of("the route must be among " + routes);
    }

    private static List<JoinedOrder> joined(List<JoinedOrder> some, Collection<JoinedOrder> more) {
        return Stream.concat(some.stream(), more.stream()).toList();
    }
}
