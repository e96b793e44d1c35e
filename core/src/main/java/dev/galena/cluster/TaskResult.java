package dev.galena.cluster;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.Serializable;
import java.util.function.Supplier;

/** The value that some work returned, or the error that stopped it. */
public sealed interface TaskResult<T> extends Serializable {
    /** Returns the value, or throws the error. */
    T get();

    /**
     * Runs work, and captures an error that the data may have caused. A cancellation or a failure of the cluster is
     * thrown, so that all work stops or is retried.
     */
    static <T> TaskResult<T> of(Supplier<T> work) {
        try {
            return new Done<>(work.get());
        } catch (GalenaException fault) {
            if (fault.code() == ErrorCode.CLUSTER || fault.code() == ErrorCode.CANCELLED) {
                throw fault;
            }
            return new Failed<>(fault);
        }
    }

    /** Work that returned a value. */
    record Done<T>(T value) implements TaskResult<T> {
        @Override
        public T get() {
            return value;
        }
    }

    /** Work that failed. */
    record Failed<T>(GalenaException fault) implements TaskResult<T> {
        @Override
        public T get() {
            throw fault;
        }
    }
}
