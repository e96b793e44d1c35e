package dev.galena.server.worker;

/** The worker ended before it had answered. The message says why, as in "passed its memory limit". */
final class WorkerStoppedException extends Exception {
    private static final long serialVersionUID = 1L;

    private final String advice;

    WorkerStoppedException(String what, String advice) {
        super(what, null, false, false);
        this.advice = advice;
    }

    /** What to do about a statement that causes this. */
    String advice() {
        return advice;
    }
}
