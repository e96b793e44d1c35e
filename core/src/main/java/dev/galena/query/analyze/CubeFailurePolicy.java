package dev.galena.query.analyze;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;

/** Decides which errors of a cube a query may ignore. A query over tables can always do without the cube. */
public final class CubeFailurePolicy {
    private CubeFailurePolicy() {}

    /** Rethrows a cancellation or an internal error. Any other error only makes the cube unusable. */
    public static void rethrowIfFatal(GalenaException fault) {
        if (fault.code() == ErrorCode.CANCELLED || fault.code() == ErrorCode.INTERNAL) {
            throw fault;
        }
    }
}
