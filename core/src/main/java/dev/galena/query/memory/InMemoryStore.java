package dev.galena.query.memory;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.snapshot.Workspace;
import java.time.Duration;

/**
 * What all statements of a project share in memory. It takes no more than the {@code memory} setting, and at most
 * half of the Java heap.
 *
 * @param groupBudget the bytes that the groups of all running statements may take besides
 * @param failures the loads that failed in the last minute. Trying them for each query would cost more than the files.
 */
record InMemoryStore(
        Workspace workspace,
        InMemoryTableCache tables,
        CuboidLoader loader,
        DictionaryEvaluator evaluator,
        long groupBudget,
        Cache<Object, Boolean> failures) {
    static InMemoryStore of(Workspace workspace) {
        long budget = Math.min(workspace.model().memory(), Runtime.getRuntime().maxMemory() / 2);
        long evaluated = budget / 16;
        InMemoryTableCache tables = new InMemoryTableCache(budget - evaluated);
        Cache<Object, Boolean> failures = Caffeine.newBuilder()
                .executor(Runnable::run)
                .expireAfterWrite(Duration.ofMinutes(1))
                .build();
        return new InMemoryStore(
                workspace,
                tables,
                new CuboidLoader(workspace, tables, failures),
                new DictionaryEvaluator(workspace.engine(), evaluated),
                budget / 4,
                failures);
    }
}
