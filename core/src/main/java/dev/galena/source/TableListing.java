package dev.galena.source;

import dev.galena.cluster.ClusterAccess;
import dev.galena.engine.Engine;
import dev.galena.model.Model;
import dev.galena.source.file.ContentHasher;
import dev.galena.source.text.FileValidator;
import dev.galena.source.text.GrowingFileCopies;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The tables of one listing. All listings of a model share its trackers. */
final class TableListing implements SourceSnapshot {
    private final SourceContext context;
    private final Map<String, TableTracker> trackers;
    private final Map<String, ListedTable> tables = new ConcurrentHashMap<>();

    private TableListing(SourceContext context, Map<String, TableTracker> trackers) {
        this.context = context;
        this.trackers = trackers;
    }

    static TableListing open(
            Model model,
            Engine engine,
            MetadataStore metadataStore,
            Path scratch,
            Path own,
            Optional<ClusterAccess> remote,
            Clock clock) {
        SourceContext context = new SourceContext(
                model,
                engine,
                metadataStore,
                scratch,
                new GrowingFileCopies(own),
                new ContentHasher(model.directory(), clock, remote.map(ClusterAccess::cache)),
                remote);
        return new TableListing(
                context,
                model.tables().stream()
                        .collect(Collectors.toMap(
                                table -> Sql.fold(table.name()), table -> new TableTracker(context, table))));
    }

    @Override
    public ListedTable table(String name) {
        String key = Sql.fold(name);
        ListedTable table = tables.get(key);
        if (table != null) {
            return table;
        }
        TableTracker tracker = trackers.get(key);
        if (tracker == null) {
            throw new IllegalArgumentException("No table " + name + " in the model");
        }
        // Not computeIfAbsent: a union asks for its members meanwhile.
        return tracker.lock().holding(() -> {
            ListedTable listed = tables.get(key);
            if (listed == null) {
                listed = tracker.list(this::table);
                tables.put(key, listed);
            }
            return listed;
        });
    }

    @Override
    public Hold hold() {
        return context.lineCopies().hold(() -> tables.values().stream().flatMap(table -> table.files().stream()));
    }

    @Override
    public SourceSnapshot relisted() {
        return new TableListing(context, trackers);
    }

    @Override
    public boolean haveMoved(Collection<SourceFile> files) {
        return files.stream().anyMatch(context.contents()::hasMoved);
    }

    @Override
    public GalenaException blame(GalenaException fault, Table table, List<SourceFile> files) {
        return FileValidator.blame(context, fault, ((ListedTable) table).rows(), files);
    }
}
