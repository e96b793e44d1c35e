package dev.galena.source;

import dev.galena.engine.CancellableLock;
import dev.galena.model.TableDefinition;
import dev.galena.source.file.FileTable;
import dev.galena.source.hive.HiveTable;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Follows one table of the model across listings, and gives the same object while nothing has changed. */
final class TableTracker {
    private static final int ATTEMPTS = 5;
    private static final Duration PAUSE = Duration.ofMillis(10);

    private final SourceContext context;
    private final TableDefinition definition;
    private final Optional<Supplier<TableRows>> stored;
    private final CancellableLock lock = new CancellableLock();
    private List<?> inputs = List.of();
    private @Nullable ListedTable latest;

    TableTracker(SourceContext context, TableDefinition definition) {
        this.context = context;
        this.definition = definition;
        if (definition.origin() instanceof TableDefinition.Stored origin) {
            stored = Optional.of(new FileTable(context, definition.name(), origin)::list);
        } else if (definition.origin() instanceof TableDefinition.Hive hive) {
            stored = Optional.of(new HiveTable(context, definition.name(), hive.name())::list);
        } else {
            stored = Optional.empty();
        }
    }

    CancellableLock lock() {
        return lock;
    }

    /** Lists the table, taking a union's members from the same listing. The caller holds {@link #lock}. */
    ListedTable list(Function<String, ListedTable> others) {
        if (definition.origin() instanceof TableDefinition.Union union) {
            List<ListedTable> members = union.members().stream().map(others).toList();
            return tableOf(members, () -> new UnionRows(context.engine(), definition, members));
        }
        TableRows rows = listFiles();
        return tableOf(List.of(rows), () -> rows);
    }

    private ListedTable tableOf(List<?> current, Supplier<TableRows> rows) {
        if (latest == null || !inputs.equals(current)) {
            latest = new ListedTable(context, definition, rows.get());
            inputs = current;
        }
        return latest;
    }

    private TableRows listFiles() {
        for (int attempt = 1; ; attempt++) {
            try {
                return stored.orElseThrow().get();
            } catch (GalenaException fault) {
                if (fault.code() != ErrorCode.SOURCE_CHANGING || attempt == ATTEMPTS) {
                    throw fault;
                }
                LockSupport.parkNanos(PAUSE.toNanos() * attempt);
            }
        }
    }
}
