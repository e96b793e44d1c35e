package dev.galena.query.memory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.engine.Cancellation;
import dev.galena.model.time.PeriodSet;
import dev.galena.query.Answer;
import dev.galena.query.QueryPlan;
import dev.galena.query.QueryRequest;
import dev.galena.query.Route;
import dev.galena.query.plan.PeriodSelector;
import dev.galena.query.plan.QueryPlanner;
import dev.galena.query.plan.ScanPlanner;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Answers a repeated shape of query without parsing or planning it, from tables in memory. No result is kept. Whenever
 * anything is amiss it declines, and the query runs on the files.
 */
public final class InMemoryExecutor implements AutoCloseable {
    private static final int TEMPLATES_KEPT = 1_000;
    static final int LONGEST_SQL = 20_000;
    private static final Pattern READS_TIME =
            Pattern.compile("(?i)\\b(now|\\w*current_\\w*time\\w*|localtime\\w*|transaction_timestamp)\\b");
    private static final Pattern READS_DATE = Pattern.compile("(?i)\\b(current_date|today)\\b");

    private final Workspace workspace;
    private final PeriodSelector selector;
    private final Duration listingAge;
    private final InMemoryTableCache tables;
    private final ParameterInliner parameterInliner;
    private final Cache<String, Form> forms = bounded();
    private final Cache<List<Object>, PlanTemplate> templates = bounded();
    private final Cache<CuboidProjection.Definition, CuboidProjection> projections = bounded();

    /** What is known of a shape's text. */
    private record Form(BitSet variable, boolean readsDate) {}

    public InMemoryExecutor(Workspace workspace, PeriodSelector selector, Duration listingAge) {
        this.workspace = workspace;
        this.selector = selector;
        this.listingAge = listingAge;
        tables = new InMemoryTableCache(workspace);
        parameterInliner = new ParameterInliner(workspace.engine().dialect());
    }

    private static <K, V> Cache<K, V> bounded() {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(TEMPLATES_KEPT)
                .build();
    }

    /** The request with its parameters written into its text as literals; unchanged if that would change its meaning. */
    public QueryRequest inlineParameters(QueryRequest request) {
        return parameterInliner.apply(request);
    }

    /** Keeps a statement's plan for the next of its shape. */
    public void learn(QueryFingerprint queryFingerprint, Snapshot snapshot, QueryPlanner planner) {
        if (tables.clearIfFull()) {
            templates.invalidateAll();
            projections.invalidateAll();
        }
        if (queryFingerprint.sql().length() > LONGEST_SQL
                || READS_TIME.matcher(queryFingerprint.text()).find()
                || find(queryFingerprint)
                        .filter(known -> known.holdsIn(snapshot.unleased()))
                        .isPresent()) {
            return;
        }
        try {
            planner.soleBlock()
                    .flatMap(planned -> PlanTemplateCompiler.compile(
                            queryFingerprint,
                            snapshot,
                            planned,
                            definition -> projections.get(definition, tables::projection)))
                    .ifPresent(template -> {
                        Form form = new Form(
                                template.variable(),
                                READS_DATE.matcher(queryFingerprint.text()).find());
                        forms.put(queryFingerprint.text(), form);
                        templates.put(key(queryFingerprint, form, planner.plannedAt()), template);
                    });
        } catch (GalenaException notThatSimple) {
            forms.invalidate(queryFingerprint.text());
        }
    }

    public Optional<Answer> answer(QueryFingerprint queryFingerprint, QueryRequest request, long startedAt) {
        try {
            return find(queryFingerprint)
                    .filter(template -> !template.projection().isUnfit()
                            && template.holdsIn(workspace.unleasedSnapshot(listingAge)))
                    .flatMap(template -> answer(template, queryFingerprint, request, startedAt));
        } catch (GalenaException | ArithmeticException leftToTheFiles) {
            request.cancellation().check();
            return Optional.empty();
        }
    }

    private Optional<PlanTemplate> find(QueryFingerprint queryFingerprint) {
        return Optional.ofNullable(forms.getIfPresent(queryFingerprint.text()))
                .map(form -> templates.getIfPresent(
                        key(queryFingerprint, form, workspace.clock().instant())));
    }

    private List<Object> key(QueryFingerprint queryFingerprint, Form form, Instant now) {
        List<Object> key = new ArrayList<>(List.of(queryFingerprint.text(), form.variable()));
        for (int i = 0; i < queryFingerprint.literals().size(); i++) {
            if (!form.variable().get(i)) {
                key.add(queryFingerprint.literals().get(i));
            }
        }
        if (form.readsDate()) {
            key.add(LocalDate.ofInstant(now, workspace.model().zone()));
        }
        return key;
    }

    private Optional<Answer> answer(
            PlanTemplate template, QueryFingerprint queryFingerprint, QueryRequest request, long startedAt) {
        CubeStatus status = template.planner().status();
        Cancellation cancellation = request.cancellation();
        PeriodSelector periods = selector.cancelledBy(cancellation);
        PeriodSelector.Selection selection = periods.select(status, List.of());
        for (Expression condition : template.timeConditions()) {
            selection = selection.and(periods.select(status, List.of(template.fill(condition, queryFingerprint))));
        }
        ScanPlanner.Choice choice = template.planner().choose(selection);
        PeriodSet fromSource = choice.fromSource();
        if (!fromSource.isEmpty()
                && (choice.fromCube().isEmpty()
                        || choice.report().needs().sketches()
                        || !selection.whole().containsAll(fromSource)
                        || status.frozen().overlaps(fromSource))) {
            return Optional.empty();
        }
        QueryPlan plan = new QueryPlan(
                fromSource.isEmpty() ? Route.CUBE : Route.MIXED, template.approximate(), List.of(choice.report()));
        return tables.inputs(template, choice, cancellation)
                .flatMap(inputs -> template.finish()
                        .rows(scan(template, queryFingerprint, inputs, cancellation), request.maxRows(), cancellation))
                .map(rows -> new Answer(template.columns(), plan, Answer.Batches.of(rows), startedAt, true));
    }

    private static InMemoryAggregator scan(
            PlanTemplate template,
            QueryFingerprint queryFingerprint,
            List<InMemoryTableCache.Input> inputs,
            Cancellation cancellation) {
        List<InMemoryAggregator.Filter> filters = new ArrayList<>();
        for (PlanTemplate.Filter filter : template.filters()) {
            filters.add(new InMemoryAggregator.Filter(
                    filter.axis(),
                    template.projection()
                            .axes()
                            .get(filter.axis())
                            .mask(template.fill(filter.condition(), queryFingerprint), cancellation)));
        }
        InMemoryAggregator scan =
                new InMemoryAggregator(template.projection(), filters, template.grouped(), cancellation);
        for (InMemoryTableCache.Input input : inputs) {
            InMemoryTable table = input.table();
            input.periods()
                    .ifPresentOrElse(
                            periods -> periods.ranges()
                                    .forEach(range ->
                                            scan.add(table, table.startOf(range.from()), table.startOf(range.to()))),
                            () -> scan.add(table, 0, table.rows()));
        }
        return scan;
    }

    @Override
    public void close() {
        tables.close();
    }
}
