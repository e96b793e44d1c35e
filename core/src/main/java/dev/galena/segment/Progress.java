package dev.galena.segment;

/** Is told what an update is about to do. It is called on the updating thread, and may throw to stop the update. */
@FunctionalInterface
public interface Progress {
    Progress SILENT = step -> {};

    void report(Step step);

    /** The step that was reported last has failed. The update goes on if other work remains. */
    default void stepFailed() {}

    /** What comes next. */
    enum Phase {
        /** Another writer holds the cube's lock. */
        WAITING,
        CHECKING,
        READING,
        WRITING,
        COMMITTING,
        COMMITTED,
        CLEANING,
        /** A report from Spark, during the phase that was reported last. */
        SPARK
    }

    /**
     * One step.
     *
     * @param subject a range of time, a file or a folder; or what Spark is doing
     * @param done how many of the plan's {@code total} segments are committed
     */
    record Step(String cube, Phase phase, String subject, int done, int total) {}
}
