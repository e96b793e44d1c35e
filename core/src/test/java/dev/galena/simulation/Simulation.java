package dev.galena.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.Galena;
import dev.galena.catalog.Catalog;
import dev.galena.catalog.Warehouse;
import dev.galena.query.Answer;
import dev.galena.query.QueryRequest;
import dev.galena.query.QueryResult;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.testing.Project;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/** A real project, together with the simulation's model of its source and its cubes. */
final class Simulation implements AutoCloseable {
    static final String CUBE = "sales";

    final Project project;
    final HistorySettings settings;
    final SimulatedSource source;
    final DamageInjector damage;
    final CoverageCounts counts;
    final List<CommandRunner> runners = new ArrayList<>();

    /** The first cube, which is on the orders. */
    final ExpectedCube cube;

    final CommandRunner runner;

    private final List<ExpectedCube> cubes = new ArrayList<>();

    Simulation(Path folder, Random random, HistorySettings settings, CubeSpec spec, CoverageCounts counts) {
        this.settings = settings;
        this.counts = counts;
        RowTracker rowTracker = new RowTracker();
        project = new Project(folder)
                .options(Galena.Options.DEFAULT.withServing(settings.serving()).withFreshness(Duration.ZERO));
        source = new SimulatedSource(project, random, settings, rowTracker);
        damage = new DamageInjector(project);
        cube = new ExpectedCube(CUBE, OrdersTable.ORDERS, spec, source, rowTracker);
        cubes.add(cube);
        settings.second()
                .filter(table -> table != OrdersTable.JOINED)
                .ifPresent(table -> cubes.add(
                        new ExpectedCube("second", table, CubeSpec.random(random, settings), source, rowTracker)));
        cubes.forEach(each -> runners.add(new CommandRunner(project, each, cubes, rowTracker, damage, counts)));
        runner = runners.get(0);
        restart();
        // Opening the project makes its warehouse.
        project.galena();
    }

    Path warehouse() {
        return project.path("warehouse");
    }

    /** Closes the project and writes the current model. Its next use opens it, as a new process would. */
    void restart() {
        restart("");
    }

    /** Restarts with a suffix added to each cube's name. */
    void restart(String suffix) {
        project.model(ModelText.of(
                settings,
                source.ordersFolder(),
                cubes.stream()
                        .map(each -> each.spec().yaml(each.name() + suffix, each.table()))
                        .collect(Collectors.joining())));
    }

    /** Runs a query, checks the result against the rules, and returns a label for the outcome. */
    String checkQuery(SimulatedQuery query) {
        List<ExpectedAnswers> candidates = candidates(query);
        QueryResult result;
        try {
            result = query(query);
        } catch (GalenaException fault) {
            if (!candidates.stream().allMatch(candidate -> candidate.allows(fault.code()))) {
                throw new AssertionError(query.sql() + " must be answered, but: " + fault.getMessage(), fault);
            }
            return "refused";
        }
        if (candidates.stream().anyMatch(ExpectedAnswers::isUndecided)) {
            return "undecided";
        }
        List<String> faults = new ArrayList<>();
        for (ExpectedAnswers candidate : candidates) {
            Optional<String> fault = candidate.wrongRows(result).or(() -> candidate.wrongRoute(result.route()));
            if (fault.isEmpty()) {
                candidate.notes().forEach(counts::add);
                counts.add("answers from memory", result.fromMemory() ? 1 : 0);
                return result.route().word();
            }
            faults.add(fault.get());
        }
        throw new AssertionError(query.sql() + ": " + faults + "\n" + result.plan());
    }

    /**
     * Checks a query on a project that was broken on purpose. Any route is allowed, and so are this error and SEALED,
     * but wrong rows are not.
     */
    String checkQueryOrError(SimulatedQuery query, ErrorCode code) {
        try {
            QueryResult result = query(query);
            List<ExpectedAnswers> candidates = new ArrayList<>(candidates(query));
            candidates.add(new ExpectedAnswers(query, Optional.empty(), cubes, source, damage));
            assertThat(candidates)
                    .as("%s gives %s, which is not whole", query.sql(), result.rows())
                    .anyMatch(candidate -> candidate.isUndecided()
                            || candidate.wrongRows(result).isEmpty());
            return "answered";
        } catch (GalenaException fault) {
            assertThat(fault.code()).as(fault.getMessage()).isIn(code, ErrorCode.SEALED);
            return "refused";
        }
    }

    /** Checks that a clean-up has left the folders of live segments, and no others. */
    void assertNoStrayFolders(String name) {
        try (Warehouse warehouse = new Warehouse(warehouse());
                Catalog catalog = new Catalog(warehouse)) {
            assertThat(Set.copyOf(warehouse.foldersOf(name)))
                    .isEqualTo(catalog.contents().cube(name).folders());
        }
    }

    /** The files that the catalog uses, relative to the warehouse. */
    Set<Path> liveFiles() {
        try (Warehouse warehouse = new Warehouse(warehouse());
                Catalog catalog = new Catalog(warehouse)) {
            return catalog.contents().cubes().values().stream()
                    .flatMap(state ->
                            state.files().map(file -> warehouse().relativize(warehouse.path(state.cube(), file))))
                    .collect(Collectors.toSet());
        }
    }

    private QueryResult query(SimulatedQuery query) {
        QueryRequest request = QueryRequest.of(query.sql()).withSourceOnly(query.sourceOnly());
        if (!settings.serving()) {
            return project.galena().query(request);
        }
        try (Answer answer = project.galena().stream(request)) {
            return answer.toResult();
        }
    }

    /** One for each cube that can serve the query, since Galena may choose any of them. */
    private List<ExpectedAnswers> candidates(SimulatedQuery query) {
        List<Optional<ExpectedCube>> serving = cubes.stream()
                .filter(each -> !query.sourceOnly()
                        && each.table() == query.table()
                        && each.spec().features().containsAll(query.features()))
                .map(Optional::of)
                .toList();
        return (serving.isEmpty() ? List.of(Optional.<ExpectedCube>empty()) : serving)
                .stream()
                        .map(each -> new ExpectedAnswers(query, each, cubes, source, damage))
                        .toList();
    }

    @Override
    public void close() {
        project.close();
    }
}
