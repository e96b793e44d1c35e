package dev.galena.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.lifecycle.UpdateOptions;
import dev.galena.lifecycle.UpdateReport;
import dev.galena.lifecycle.UpdateReport.Action;
import dev.galena.segment.Progress;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/** One project's random history. A seed decides all of it. Each step is one event, and then a question. */
final class History implements AutoCloseable {
    private static final String INJECTED = "Injected.";

    private final long seed;
    private final Random random;
    private final Setup setup;
    private final Simulation simulation;
    private final World world;
    private final Damage damage;
    private final Counts counts;
    private final List<String> log = new ArrayList<>();
    private final Incidents incidents;

    /** Each kind of step, as many times as its weight. */
    private final List<Runnable> steps = new ArrayList<>();

    /** That of the cube which this step is about. */
    private Operator operator;

    History(Path folder, long seed, Optional<Set<Hazard>> hazards, Counts counts) {
        this.seed = seed;
        this.counts = counts;
        random = new Random(new SplittableRandom(seed).nextLong());
        setup = Setup.random(random, hazards);
        simulation = new Simulation(folder, random, setup, Design.random(random, setup), counts);
        world = simulation.world;
        damage = simulation.damage;
        operator = simulation.operator;
        incidents = new Incidents(simulation, random, log::add);
        addSourceChanges();
        addCommands();
    }

    private void addSourceChanges() {
        change(Optional.empty(), 12, () -> world.append(random.nextBoolean() ? 0 : random.nextInt(4)));
        change(Optional.empty(), 2, () -> world.addFile(world.today()));
        change(Optional.empty(), 8, () -> world.purge(cube().table(), cube().sealed(), random.nextInt(3) == 0));
        change(Optional.of(Hazard.LATE_ROWS), 10, () -> world.addFile(world.someDay()));
        change(Optional.of(Hazard.REWRITES), 5, world::rewrite);
        change(Optional.of(Hazard.REWRITES), 3, world::touch);
        change(Optional.of(Hazard.REWRITES), 3, world::compact);
        change(Optional.of(Hazard.CORRECTIONS), 10, world::correct);
        change(Optional.of(Hazard.DELETIONS), 3, world::deleteFile);
        change(Optional.of(Hazard.DELETIONS), 3, () -> world.deleteDay(world.someDay(), random.nextBoolean()));
        change(Optional.of(Hazard.DELETIONS), 4, world::undelete);
        change(Optional.of(Hazard.DIMENSION_CHANGES), 10, () -> {
            int day = world.someDay();
            return world.changeDimensions(tables -> tables.change(day));
        });
        change(Optional.of(Hazard.EMPTIED_DIMENSIONS), 2, () -> world.changeDimensions(Dimensions::emptyOrRefill));
    }

    private void addCommands() {
        add(Optional.empty(), 11, () -> update("sync", this::sync));
        add(Optional.empty(), 4, this::seal);
        add(Optional.empty(), 2, this::merge);
        add(Optional.empty(), 1, () -> onRange("build", operator::build));
        add(Optional.of(Hazard.REMOVALS), 2, () -> onRange("drop", operator::drop));
        add(Optional.of(Hazard.REMOVALS), 2, () -> onRange("unseal", operator::unseal));
        add(Optional.of(Hazard.REMOVALS), 3, this::confirm);
        add(Optional.of(Hazard.MODEL_CHANGES), 4, this::redesign);
        add(Optional.of(Hazard.SHARED_FILES), 1, incidents::moveOrRename);
        add(Optional.of(Hazard.DAMAGE), 2, this::damage);
        add(Optional.of(Hazard.RESTORES), 4, incidents::backUpOrRestore);
        if (setup.second().equals(Optional.of(Table.JOINED))) {
            add(Optional.empty(), 4, this::syncSupport);
        }
    }

    private void change(Optional<Hazard> hazard, int weight, Supplier<String> change) {
        add(hazard, weight, () -> log.add(change.get()));
    }

    private void add(Optional<Hazard> hazard, int weight, Runnable step) {
        if (hazard.map(setup::has).orElse(true)) {
            steps.addAll(Collections.nCopies(weight, step));
        }
    }

    void play(int length) {
        log.add(setup.toString());
        simulation.operators.forEach(
                each -> log.add(each.cube().name() + " " + each.cube().design()));
        for (int day = 0; day < 4; day++) {
            log.add(world.append(random.nextInt(2)));
        }
        // A second cube that starts late is built from a source that has lost sealed rows already.
        int secondStarts = random.nextInt(40);
        for (int step = 1; step <= length; step++) {
            try {
                operator =
                        simulation.operators.get(step < secondStarts ? 0 : random.nextInt(simulation.operators.size()));
                if (step == 1) {
                    update("sync", this::sync);
                } else {
                    step();
                }
                Question question =
                        step % 4 == 0 ? Question.everything(cube()) : Question.random(cube(), setup, world, random);
                counts.add("query " + simulation.ask(question));
                if (setup.serving() && step % 4 == 0) {
                    simulation.ask(question);
                }
                counts.add("steps");

            } catch (AssertionError | RuntimeException fault) {
                throw new AssertionError(
                        String.join("\n", log) + "\nSeed " + seed + " failed at step " + step + " (day 0 is "
                                + Days.text(0) + "): " + fault.getMessage(),
                        fault);
            }
        }
    }

    /** Faults do not last long, so that most of a history is spent on a project that works. */
    private void step() {
        if (damage.exists() && random.nextInt(4) == 0) {
            mend();
        } else if (world.emptyJoins().contains(Feature.DEPARTMENT) && random.nextInt(6) == 0) {
            log.add(world.changeDimensions(Dimensions::emptyOrRefill));
        } else {
            steps.get(random.nextInt(steps.size())).run();
        }
    }

    private CubeRecord cube() {
        return operator.cube();
    }

    private void redesign() {
        cube().redesign(cube().design().changed(random, setup));
        log.add("redesign " + cube().name() + " " + cube().design());
        simulation.restart();
    }

    private void damage() {
        if (damage.exists()) {
            mend();
            return;
        }
        incidents.backUp();
        log.add(damage.inflict(cube(), random));
        // A process checks a file once, so only a seal has to notice without a restart.
        if (random.nextInt(3) == 0) {
            seal();
        }
        simulation.restart();
    }

    private void mend() {
        operator = simulation.operators.stream()
                .filter(each -> each.cube().name().equals(damage.cube()))
                .findFirst()
                .orElseThrow();
        if (!damage.isAudited()) {
            boolean repair = random.nextInt(3) == 0;
            log.add("audit " + cube().name() + ", repair " + repair);
            operator.audit(repair);
        } else if (damage.mayBeBeyondRepair(cube())) {
            incidents.restore();
        } else {
            update("sync", this::sync);
        }
    }

    private UpdateReport sync(UpdateOptions options) {
        if (damage.exists() || random.nextInt(4) > 0) {
            return operator.sync(options);
        }
        UpdateOptions dry = options.withDryRun(true).withProgress(Progress.SILENT);
        UpdateReport planned = simulation.project.galena().sync(cube().name(), dry);
        Integer newest = cube().days().floor(world.today());
        Set<Integer> sealed = cube().sealed();
        UpdateReport report = operator.sync(options);
        if (report.failures().stream().noneMatch(failure -> failure.code() == ErrorCode.STORAGE)) {
            assertThat(report).as("the dry run").isEqualTo(planned);
            // Ages count from the newest day, so more can fall due when that one goes, or when a seal does.
            if (Objects.equals(newest, cube().days().floor(world.today()))
                    && cube().sealed().containsAll(sealed)) {
                // The vanished undated rows of a day hold up the others until that day has expired.
                boolean expired = !report.items(Action.EXPIRED).isEmpty();
                assertThat(simulation.project.galena().sync(cube().name(), dry).items())
                        .as("the policy comes to rest")
                        .allMatch(item -> item.action() == Action.IGNORED
                                || (expired && item.range().from().isEmpty()));
            }
            simulation.assertTidy(cube().name());
        }
        return report;
    }

    private void syncSupport() {
        log.add("sync " + ModelText.SUPPORT);
        assertThat(simulation
                        .project
                        .galena()
                        .sync(ModelText.SUPPORT, UpdateOptions.defaults())
                        .failures())
                .allMatch(failure -> failure.code() == ErrorCode.SEALED || failure.code() == ErrorCode.SOURCE_VANISHED);
        counts.add("query " + simulation.ask(Question.total(Table.JOINED)));
    }

    /** Agrees to the removal of what has vanished, while another day vanishes. */
    private void confirm() {
        log.add(world.deleteDay(world.someDay(), false));
        Set<Integer> shown =
                Days.where(cube().built(), day -> cube().hasVanished(day).isCertain());
        log.add(world.deleteDay(world.someDay(), false));
        if (!shown.isEmpty()) {
            update("sync, removing " + shown + " of", options -> operator.confirm(shown, options));
        }
    }

    private void seal() {
        int before = world.someDay();
        update("seal before " + before, options -> operator.seal(before, options));
    }

    private void merge() {
        List<NavigableSet<Integer>> dated = cube().segments().stream()
                .filter(days -> days.first() != Days.UNDATED)
                .toList();
        if (dated.size() < 2) {
            update("sync", this::sync);
            return;
        }
        int first = random.nextInt(dated.size() - 1);
        int from = dated.get(first).first();
        int to = dated.get(Math.min(dated.size() - 1, first + 1 + random.nextInt(3)))
                        .last()
                + 1;
        update("merge " + from + " " + to, options -> operator.merge(from, to, options));
    }

    private interface RangeCommand {
        UpdateReport run(int from, int to, UpdateOptions options);
    }

    private void onRange(String name, RangeCommand command) {
        int from = world.someDay();
        int to = from + 1 + random.nextInt(6);
        update(name + " " + from + " " + to, options -> command.run(from, to, options));
    }

    private void update(String line, Function<UpdateOptions, UpdateReport> command) {
        UpdateOptions options = options();
        log.add(line + " " + cube().name() + (options.allowDeletes() ? " --allow-deletes" : "")
                + (options.force() ? " --force" : ""));
        boolean damaged = !damage.suspectDays(cube()).isEmpty();
        try {
            UpdateReport report = command.apply(options);
            report.items().forEach(item -> counts.add("item " + item.action().word()));
            report.failures().forEach(failure -> counts.add("failure " + failure.code()));
            log.add("  segments "
                    + cube().segments().stream()
                            .map(days -> days.first() + "-" + days.last())
                            .toList() + ", sealed " + cube().sealed() + ", failures "
                    + report.failures().stream().map(UpdateReport.Failure::code).toList());
            assertThat(report.failures())
                    .as("storage failures without a fault")
                    .noneMatch(failure -> failure.code() == ErrorCode.STORAGE
                            && !damaged
                            && !failure.message().contains(INJECTED));
        } catch (Crash crash) {
            counts.add("crashes");
        }
    }

    /** With crashes, one update in three meets a fault at some step. */
    private UpdateOptions options() {
        boolean removals = setup.has(Hazard.REMOVALS);
        UpdateOptions options = UpdateOptions.defaults()
                .withAllowDeletes(removals && random.nextInt(4) == 0)
                .withForce(removals && random.nextBoolean());
        if (!setup.has(Hazard.CRASHES) || random.nextInt(3) > 0) {
            return options;
        }
        AtomicInteger stepsLeft = new AtomicInteger(random.nextInt(random.nextBoolean() ? 6 : 25));
        RuntimeException fault = random.nextBoolean() ? new Crash() : new GalenaException(ErrorCode.STORAGE, INJECTED);
        return options.withProgress(step -> {
            if (stepsLeft.getAndDecrement() == 0) {
                log.add("  fault at " + step);
                throw fault;
            }
        });
    }

    @Override
    public void close() {
        simulation.close();
    }
}
