package dev.galena.source;

import dev.galena.engine.CancellableLock;
import dev.galena.model.TableDefinition;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lists one table for all listings of a model, and returns the same object while the table has not changed. */
final class TableTracker {
    private static final int ATTEMPTS = 5;
    private static final Duration PAUSE = Duration.ofMillis(10);

    private final SourceContext context;
    private final TableDefinition definition;
    private final Connector.Lister lister;
    private final CancellableLock lock = new CancellableLock();
    private @Nullable ListedTable latest;

    TableTracker(SourceContext context, TableDefinition definition, Connector.Lister lister) {
        this.context = context;
        this.definition = definition;
        this.lister = lister;
    }

    CancellableLock lock() {
        return lock;
    }

    /** Lists the table, taking its members from the same listing. The caller holds {@link #lock}. */
    ListedTable list(Function<String, ListedTable> others, SourceSnapshot listing) {
        TableRows rows = listWithRetries(
                definition.origin().members().stream().map(others).toList(), listing);
        if (latest == null || !latest.rows().equals(rows)) {
            latest = new ListedTable(context, definition, rows);
        }
        return latest;
    }

    private TableRows listWithRetries(List<ListedTable> members, SourceSnapshot listing) {
        for (int attempt = 1; ; attempt++) {
            try {
                return lister.list(members, listing);
            } catch (GalenaException fault) {
                if (fault.code() != ErrorCode.SOURCE_CHANGING || attempt == ATTEMPTS) {
                    throw fault;
                }
                LockSupport.parkNanos(PAUSE.toNanos() * attempt);
            }
        }
    }
}
