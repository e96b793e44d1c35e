package dev.galena.snapshot;

import dev.galena.catalog.ChecksumVerifier;
import dev.galena.source.SourceFile;
import dev.galena.source.Table;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/**
 * Detects source files that changed while they were read, and retries the work. Source files cannot be locked, so each
 * reader checks them again afterwards.
 */
public final class SourceReadRetry {
    private static final int ATTEMPTS = 4;
    private static final long PAUSE_NANOSECONDS = 50_000_000;

    private SourceReadRetry() {}

    /** Fails with {@code SOURCE_CHANGING} if any of the files differs from its listing. */
    public static void requireUnchanged(Map<Table, List<SourceFile>> files) {
        files.forEach((table, read) -> {
            if (table.haveChanged(read)) {
                throw new GalenaException(
                        ErrorCode.SOURCE_CHANGING,
                        "The files of " + table.name()
                                + " changed while they were read. Try again when they are written, or set a `ready` marker.");
            }
        });
    }

    /**
     * The error to report for a statement that failed while it read these files. It names a file if one is to blame.
     */
    public static GalenaException explain(GalenaException fault, Map<Table, List<SourceFile>> files) {
        if (fault.code() != ErrorCode.INVALID_VALUE
                && fault.code() != ErrorCode.STORAGE
                && fault.code() != ErrorCode.INVALID_QUERY
                && fault.code() != ErrorCode.UNKNOWN_COLUMN
                && fault.code() != ErrorCode.INTERNAL) {
            return fault;
        }
        requireUnchanged(files);
        return files.entrySet().stream()
                .map(entry -> entry.getKey().explain(fault, entry.getValue()))
                .filter(blamed ->
                        blamed.code() == ErrorCode.SOURCE_UNREADABLE || blamed.code() == ErrorCode.SOURCE_CHANGING)
                .findFirst()
                .orElse(fault);
    }

    /**
     * Runs work, and retries it a few times if the source changes under it. It also retries after each new find of
     * damage, which another plan may avoid. The work is told whether it is a retry.
     */
    public static <T> T retrying(Function<Boolean, T> work) {
        Set<String> damage = new HashSet<>();
        int changes = 0;
        while (true) {
            try {
                return work.apply(changes > 0 || !damage.isEmpty());
            } catch (GalenaException fault) {
                if (fault.code() == ErrorCode.SOURCE_CHANGING && ++changes < ATTEMPTS) {
                    LockSupport.parkNanos(PAUSE_NANOSECONDS * (changes - 1));
                } else if (!ChecksumVerifier.isDamage(fault) || !damage.add(fault.getMessage())) {
                    throw fault;
                }
            }
        }
    }
}
