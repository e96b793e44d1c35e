package dev.galena.server.project;

import dev.galena.model.Model;
import dev.galena.server.worker.SpillLimit;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.time.Duration;
import java.util.OptionalLong;

/**
 * The server's resource limits.
 *
 * @param requestBytes the largest HTTP body or PostgreSQL message
 * @param connections the most connections on each port
 * @param queries the most queries that run at once
 * @param queryTime how long a query may run; the time that its client takes to read does not count
 * @param resultRows the most rows in one answer
 * @param workerMemory the most bytes of resident memory for the worker that runs queries; by default it follows the
 *     model
 * @param spill the most bytes that queries put on disk; by default a share of what is free
 */
public record ServerLimits(
        int requestBytes,
        int connections,
        int queries,
        Duration queryTime,
        long resultRows,
        OptionalLong workerMemory,
        OptionalLong spill) {
    public static final ServerLimits DEFAULT = new ServerLimits(1 << 20, 256, 64, Duration.ofMinutes(2), 10_000_000);

    public ServerLimits {
        if (requestBytes < 1
                || connections < 1
                || queries < 1
                || resultRows < 1
                || queryTime.toMillis() < 1
                || workerMemory.orElse(1) < 1
                || spill.orElse(1) < 1) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, "Each of the server's limits must be at least 1.");
        }
    }

    public ServerLimits(int requestBytes, int connections, int queries, Duration queryTime, long resultRows) {
        this(requestBytes, connections, queries, queryTime, resultRows, OptionalLong.empty(), OptionalLong.empty());
    }

    public SpillLimit spillIn(Model model) {
        return new SpillLimit(spill.orElse(model.warehouse().toFile().getUsableSpace() / 4));
    }
}
