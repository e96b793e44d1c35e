package dev.galena.source;

import dev.galena.model.TableDefinition;
import dev.galena.sql.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * One listing of a model's tables. To list a table is to ask its connector what it holds now. Each table is listed when
 * it is first asked for, and then stays as it was. Thread-safe.
 */
public final class SourceSnapshot {
    private final Map<Connector, Connector.Session> sessions;
    private final Map<String, TableTracker> trackers;
    private final Map<String, ListedTable> tables = new ConcurrentHashMap<>();

    /** See {@link #hold}. */
    public interface Hold extends AutoCloseable {
        @Override
        void close();
    }

    private SourceSnapshot(Map<Connector, Connector.Session> sessions, Map<String, TableTracker> trackers) {
        this.sessions = sessions;
        this.trackers = trackers;
    }

    /** The first listing of a model. It reads nothing until a table is asked for. */
    public static SourceSnapshot open(SourceContext context) {
        Map<Connector, Connector.Session> sessions = new HashMap<>();
        Map<String, TableTracker> trackers = new HashMap<>();
        for (TableDefinition table : context.model().tables()) {
            Connector.Session session =
                    sessions.computeIfAbsent(Connectors.of(table), connector -> connector.open(context));
            trackers.put(Sql.fold(table.name()), new TableTracker(context, table, session.lister(table)));
        }
        return new SourceSnapshot(Map.copyOf(sessions), trackers);
    }

    /** The table with this name, ignoring case. It must be in the model. */
    public Table table(String name) {
        return listed(name);
    }

    private ListedTable listed(String name) {
        String key = Sql.fold(name);
        ListedTable table = tables.get(key);
        if (table != null) {
            return table;
        }
        TableTracker tracker = trackers.get(key);
        if (tracker == null) {
            throw new IllegalArgumentException("No table " + name + " in the model");
        }
        // Not computeIfAbsent, because listing a table adds its members to the same map.
        return tracker.lock().withLock(() -> {
            ListedTable listed = tables.get(key);
            if (listed == null) {
                listed = tracker.list(this::listed, this);
                tables.put(key, listed);
            }
            return listed;
        });
    }

    /** Keeps the temporary copies that this listing reads until the hold is closed, even if later listings replace them. */
    public Hold hold() {
        List<Hold> holds = sessions.values().stream()
                .map(session ->
                        session.hold(() -> tables.values().stream().flatMap(table -> table.plainFiles().stream())))
                .toList();
        return () -> holds.forEach(Hold::close);
    }

    /** See {@link Connector.Session#refreshCopies}. Only later listings see the new copies. */
    public List<String> refreshCopies(List<TableDefinition> copied, Consumer<String> progress) {
        return Objects.requireNonNull(sessions.get(Connectors.of(copied.get(0))))
                .refreshCopies(copied, progress);
    }

    /** A new listing. A table that has not changed is the same object in both. */
    public SourceSnapshot relisted() {
        return new SourceSnapshot(sessions, trackers);
    }
}
