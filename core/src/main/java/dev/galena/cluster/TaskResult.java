package dev.galena.cluster;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.Serializable;
import java.util.function.Supplier;

/** What some work gave, or the fault that stopped it. */
public sealed interface TaskResult<T> extends Serializable {
    /** The value; throws the fault. */
    T get();

    /** Keeps faults that the data may have caused, and throws those for which all work should stop, or be tried again. */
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

    /** Work that gave a value. */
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
