package dev.galena.bench.data;

import io.delta.kernel.Operation;
import io.delta.kernel.Table;
import io.delta.kernel.Transaction;
import io.delta.kernel.TransactionCommitResult;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.hook.PostCommitHook;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.statistics.DataFileStatistics;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.DataFileStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/**
 * A Delta table with default properties. Like Spark, it writes a checksum file for each version, and a checkpoint for
 * every tenth. The first append gets a checkpoint too.
 */
public final class DeltaLakeTable implements LakeTable {
    private static final String WRITER = "Galena's benchmarks";
    private static final Column SHOP = new Column("shop");
    private static final Column AMOUNT = new Column("amount");
    private static final StructType SCHEMA = new StructType()
            .add("dt", DateType.DATE)
            .add("shop", IntegerType.INTEGER)
            .add("amount", LongType.LONG);

    private final Engine engine = DefaultEngine.create(new Configuration());
    private final Table table;

    public DeltaLakeTable(Path folder) throws IOException {
        table = Table.forPath(engine, folder.toString());
        commit(
                table.createTransactionBuilder(engine, WRITER, Operation.CREATE_TABLE)
                        .withSchema(engine, SCHEMA)
                        .withPartitionColumns(engine, List.of("dt"))
                        .build(engine),
                List.of());
    }

    @Override
    public void append(List<LakeFile> files) throws IOException {
        Transaction transaction =
                table.createTransactionBuilder(engine, WRITER, Operation.WRITE).build(engine);
        Row state = transaction.getTransactionState(engine);
        List<Row> actions = new ArrayList<>();
        for (LakeFile file : files) {
            Map<String, Literal> partition =
                    Map.of("dt", Literal.ofDate((int) file.date().toEpochDay()));
            actions.addAll(Transaction.generateAppendActions(
                            engine,
                            state,
                            Utils.singletonCloseableIterator(status(file)),
                            Transaction.getWriteContext(engine, state, partition))
                    .toInMemoryList());
        }
        if (commit(transaction, actions) == 1) {
            table.checkpoint(engine, 1);
        }
    }

    private long commit(Transaction transaction, List<Row> actions) throws IOException {
        TransactionCommitResult result = transaction.commit(
                engine, CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(actions.iterator())));
        for (PostCommitHook hook : result.getPostCommitHooks()) {
            hook.threadSafeInvoke(engine);
        }
        return result.getVersion();
    }

    private static DataFileStatus status(LakeFile file) {
        DataFileStatistics statistics = new DataFileStatistics(
                file.rows(),
                Map.of(SHOP, Literal.ofInt(0), AMOUNT, Literal.ofLong(0)),
                Map.of(SHOP, Literal.ofInt(LakeFile.SHOPS - 1), AMOUNT, Literal.ofLong(LakeFile.DISTINCT_ROWS - 1)),
                Map.of(SHOP, 0L, AMOUNT, 0L),
                Optional.empty());
        return new DataFileStatus(
                "file:" + file.path(), file.bytes(), file.path().toFile().lastModified(), Optional.of(statistics));
    }
}
