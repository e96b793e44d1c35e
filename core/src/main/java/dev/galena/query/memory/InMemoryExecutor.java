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
 * Answers a statement from tables in memory, without parsing or planning it, if one with the same
 * {@link QueryFingerprint} was planned before. No result is cached. Whenever it cannot answer, it returns nothing, and
 * the query runs on the files.
 */
public final class InMemoryExecutor implements AutoCloseable {
    private static final int MAX_TEMPLATES = 1_000;
    static final int MAX_SQL_LENGTH = 20_000;
    private static final Pattern READS_TIME =
            Pattern.compile("(?i)\\b(now|\\w*current_\\w*time\\w*|localtime\\w*|transaction_timestamp)\\b");
    private static final Pattern READS_DATE = Pattern.compile("(?i)\\b(current_date|today)\\b");

    private final Workspace workspace;
    private final PeriodSelector selector;
    private final Duration maxListingAge;
    private final InMemoryTableCache tables;
    private final ParameterInliner parameterInliner;
    private final Cache<String, KeyLayout> keyLayouts = boundedCache();
    private final Cache<List<Object>, PlanTemplate> templates = boundedCache();
    private final Cache<CuboidProjection.Definition, CuboidProjection> projections = boundedCache();

    /**
     * What belongs in a template's cache key besides the fingerprint: the literals that are not variable, and the date
     * if the statement reads it.
     */
    private record KeyLayout(BitSet variableLiterals, boolean readsDate) {}

    public InMemoryExecutor(Workspace workspace, PeriodSelector selector, Duration maxListingAge) {
        this.workspace = workspace;
        this.selector = selector;
        this.maxListingAge = maxListingAge;
        tables = new InMemoryTableCache(workspace);
        parameterInliner = new ParameterInliner(workspace.engine().dialect());
    }

    private static <K, V> Cache<K, V> boundedCache() {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(MAX_TEMPLATES)
                .build();
    }

    /** The request with its parameters written into its text as literals; unchanged if that would change its meaning. */
    public QueryRequest inlineParameters(QueryRequest request) {
        return parameterInliner.apply(request);
    }

    /** Caches a statement's plan for later statements with the same fingerprint, if they can run in memory. */
    public void cachePlan(QueryFingerprint fingerprint, Snapshot snapshot, QueryPlanner planner) {
        if (tables.clearIfFull()) {
            templates.invalidateAll();
            projections.invalidateAll();
        }
        if (fingerprint.sql().length() > MAX_SQL_LENGTH
                || READS_TIME.matcher(fingerprint.text()).find()
                || findTemplate(fingerprint)
                        .filter(known -> known.isValidIn(snapshot.unleased()))
                        .isPresent()) {
            return;
        }
        try {
            planner.singleBlock()
                    .flatMap(planned -> PlanTemplateCompiler.compile(
                            fingerprint,
                            snapshot,
                            planned,
                            definition -> projections.get(definition, tables::newProjection)))
                    .ifPresent(template -> {
                        KeyLayout keyLayout = new KeyLayout(
                                template.variableLiterals(),
                                READS_DATE.matcher(fingerprint.text()).find());
                        keyLayouts.put(fingerprint.text(), keyLayout);
                        templates.put(templateKey(fingerprint, keyLayout, planner.plannedAt()), template);
                    });
        } catch (GalenaException unsupported) {
            keyLayouts.invalidate(fingerprint.text());
        }
    }

    public Optional<Answer> answer(QueryFingerprint fingerprint, QueryRequest request, long startedAt) {
        try {
            return findTemplate(fingerprint)
                    .filter(template -> !template.projection().isDisabled()
                            && template.isValidIn(workspace.unleasedSnapshot(maxListingAge)))
                    .flatMap(template -> answer(template, fingerprint, request, startedAt));
        } catch (GalenaException | ArithmeticException unsupported) {
            request.cancellation().check();
            return Optional.empty();
        }
    }

    private Optional<PlanTemplate> findTemplate(QueryFingerprint fingerprint) {
        return Optional.ofNullable(keyLayouts.getIfPresent(fingerprint.text()))
                .map(keyLayout -> templates.getIfPresent(
                        templateKey(fingerprint, keyLayout, workspace.clock().instant())));
    }

    private List<Object> templateKey(QueryFingerprint fingerprint, KeyLayout keyLayout, Instant now) {
        List<Object> key = new ArrayList<>(List.of(fingerprint.text(), keyLayout.variableLiterals()));
        for (int i = 0; i < fingerprint.literals().size(); i++) {
            if (!keyLayout.variableLiterals().get(i)) {
                key.add(fingerprint.literals().get(i));
            }
        }
        if (keyLayout.readsDate()) {
            key.add(LocalDate.ofInstant(now, workspace.model().zone()));
        }
        return key;
    }

    private Optional<Answer> answer(
            PlanTemplate template, QueryFingerprint fingerprint, QueryRequest request, long startedAt) {
        CubeStatus status = template.planner().status();
        Cancellation cancellation = request.cancellation();
        PeriodSelector periods = selector.withCancellation(cancellation);
        PeriodSelector.Selection selection = periods.select(status, List.of());
        for (Expression condition : template.timeConditions()) {
            selection = selection.and(periods.select(status, List.of(template.fill(condition, fingerprint))));
        }
        ScanPlanner.Choice choice = template.planner().choose(selection);
        PeriodSet fromSource = choice.fromSource();
        if (!fromSource.isEmpty()
                && (choice.fromCube().isEmpty()
                        || choice.fromCube().overlaps(fromSource)
                        || choice.report().needs().sketches()
                        || !selection.whole().containsAll(fromSource)
                        || status.frozen().overlaps(fromSource))) {
            return Optional.empty();
        }
        QueryPlan plan = new QueryPlan(
                fromSource.isEmpty() ? Route.CUBE : Route.MIXED, template.approximate(), List.of(choice.report()));
        return tables.inputs(template, choice, cancellation)
                .flatMap(inputs -> template.finisher()
                        .rows(aggregate(template, fingerprint, inputs, cancellation), request.maxRows(), cancellation))
                .map(rows -> new Answer(template.columns(), plan, Answer.Batches.of(rows), startedAt, true));
    }

    private static InMemoryAggregator aggregate(
            PlanTemplate template,
            QueryFingerprint fingerprint,
            List<InMemoryTableCache.Input> inputs,
            Cancellation cancellation) {
        List<InMemoryAggregator.Filter> filters = new ArrayList<>();
        for (PlanTemplate.Filter filter : template.filters()) {
            filters.add(new InMemoryAggregator.Filter(
                    filter.column(),
                    template.projection()
                            .dictionaries()
                            .get(filter.column())
                            .mask(template.fill(filter.condition(), fingerprint), cancellation)));
        }
        InMemoryAggregator aggregator =
                new InMemoryAggregator(template.projection(), filters, template.groupColumns(), cancellation);
        for (InMemoryTableCache.Input input : inputs) {
            InMemoryTable table = input.table();
            input.periods()
                    .ifPresentOrElse(
                            periods -> periods.ranges()
                                    .forEach(range -> aggregator.add(
                                            table, table.startOf(range.from()), table.startOf(range.to()))),
                            () -> aggregator.add(table, 0, table.rows()));
        }
        return aggregator;
    }

    @Override
    public void close() {
        tables.close();
    }
}
