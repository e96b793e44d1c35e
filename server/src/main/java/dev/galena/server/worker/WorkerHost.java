package dev.galena.server.worker;

import dev.galena.model.Model;

/** What the supervisor needs of the server's project. Thread-safe. */
public interface WorkerHost {
    ModelText modelText();

    Model model();

    /** Fails if the warehouse was replaced since the server opened it. A new worker would not notice that by itself. */
    void requireSameWarehouse();

    void removeAbandonedSpills();

    /** The latest catalog version that the server has seen. It lets the worker's queries see a job's commit at once. */
    long catalogVersion();
}
