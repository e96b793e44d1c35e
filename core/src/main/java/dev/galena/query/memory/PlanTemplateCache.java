package dev.galena.query.memory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.model.Grants;
import dev.galena.query.ClientDialect;
import dev.galena.query.postgres.Constants;
import dev.galena.snapshot.Snapshot;
import dev.galena.snapshot.Workspace;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The templates of the statements that were asked more than once. Thread-safe. */
final class PlanTemplateCache {
    static final int MAX_SQL_LENGTH = 20_000;

    private static final int MAX_TEMPLATES = 1_000;
    private static final Pattern READS_TIME = Pattern.compile(
            "(?i)\\b(now|\\w*current_\\w*time\\w*|localtime\\w*|(transaction|statement|clock)_timestamp)\\b");
    private static final Pattern READS_DATE = Pattern.compile("(?i)\\b(current_date|today|age)\\b");

    private final Workspace workspace;
    private final Cache<String, Boolean> seen = boundedCache();
    private final Cache<List<String>, KeyLayout> keyLayouts = boundedCache();
    private final Cache<List<Object>, PlanTemplate> templates = boundedCache();

    /**
     * What belongs in a template's key besides the fingerprint: the literals that are not variable, the {@linkplain Constants#form form} of the others in PostgreSQL's SQL, and the date if the
     * statement reads it.
     */
    private record KeyLayout(BitSet variableLiterals, boolean readsDate) {}

    PlanTemplateCache(Workspace workspace) {
        this.workspace = workspace;
    }

    private static <K, V> Cache<K, V> boundedCache() {
        return Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(MAX_TEMPLATES)
                .build();
    }

    Optional<PlanTemplate> find(QueryFingerprint fingerprint, ClientDialect client, Optional<Grants> grants) {
        List<String> shape = shape(fingerprint, grants);
        return Optional.ofNullable(keyLayouts.getIfPresent(shape))
                .map(layout -> templates.getIfPresent(key(
                        shape, fingerprint, client, layout, workspace.clock().instant())));
    }

    /** Keeps a plan if its fingerprint was seen before. Making a template costs another parse, which most would never repay. */
    void offer(QueryFingerprint fingerprint, ClientDialect client, InMemoryPlan plan, Snapshot snapshot) {
        // The reader's rules are part of the statement, and may read the clock too.
        String text = fingerprint.text()
                + snapshot.grants().map(grants -> "\n" + grants.conditions()).orElse("");
        List<String> shape = shape(fingerprint, snapshot.grants());
        if (fingerprint.sql().length() > MAX_SQL_LENGTH
                || seen.asMap().putIfAbsent(fingerprint.text(), true) == null
                || READS_TIME.matcher(text).find()
                || find(fingerprint, client, snapshot.grants())
                        .filter(known -> known.isValidIn(snapshot.unleased())
                                && (plan.finishesInJava() || !known.plan().finishesInJava()))
                        .isPresent()) {
            return;
        }
        PlanTemplate.of(plan, fingerprint, snapshot).ifPresent(template -> {
            KeyLayout layout = new KeyLayout(
                    template.variableLiterals(), READS_DATE.matcher(text).find());
            keyLayouts.put(shape, layout);
            templates.put(
                    key(shape, fingerprint, client, layout, plan.statement().plannedAt()), template);
        });
    }

    /** Drops the templates of earlier versions of the catalog, which hold on to those versions' segments. */
    void dropBefore(long version) {
        templates.asMap().values().removeIf(template -> template.version() < version);
    }

    /** A template serves only the readers who have the same rules. */
    private static List<String> shape(QueryFingerprint fingerprint, Optional<Grants> grants) {
        return List.of(fingerprint.text(), grants.map(Grants::key).orElse(""));
    }

    private List<Object> key(
            List<String> shape, QueryFingerprint fingerprint, ClientDialect client, KeyLayout layout, Instant now) {
        List<Object> key = new ArrayList<>(List.of(shape, client, layout.variableLiterals()));
        for (int i = 0; i < fingerprint.literals().size(); i++) {
            if (!layout.variableLiterals().get(i)) {
                key.add(fingerprint.literals().get(i));
            } else if (client.kind() == ClientDialect.Kind.POSTGRES) {
                key.add(Constants.form(fingerprint.literals().get(i)));
            }
        }
        if (layout.readsDate()) {
            key.add(LocalDate.ofInstant(now, client.zoneOr(workspace.model().zone())));
            // A rule's date is the model's, whatever the client's zone.
            key.add(LocalDate.ofInstant(now, workspace.model().zone()));
        }
        return key;
    }
}
