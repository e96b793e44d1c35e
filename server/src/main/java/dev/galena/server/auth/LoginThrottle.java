package dev.galena.server.auth;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/**
 * Slows down password guessing. After a few free failures, each further one locks its key for twice as long as the one
 * before. Callers must not record failures concurrently.
 */
final class LoginThrottle {
    private static final Duration MAX_LOCK = Duration.ofMinutes(1);
    private static final Duration FAILURE_EXPIRY = Duration.ofMinutes(15);

    private final int freeFailures;
    private final Clock clock;
    private final Cache<Object, Failures> failures =
            Caffeine.newBuilder().executor(Runnable::run).maximumSize(100_000).build();

    private record Failures(int count, Instant last) {}

    LoginThrottle(int freeFailures, Clock clock) {
        this.freeFailures = freeFailures;
        this.clock = clock;
    }

    /** A success does not reset the count. Otherwise a valid client would unlock a guesser at the same address. */
    void recordFailure(Object key) {
        Instant now = clock.instant();
        Failures known = failures.getIfPresent(key);
        boolean recent = known != null && known.last().plus(FAILURE_EXPIRY).isAfter(now);
        failures.put(key, new Failures(known != null && recent ? known.count() + 1 : 1, now));
    }

    /** How many more seconds the key is locked. */
    long lockedSeconds(Object key) {
        Failures known = failures.getIfPresent(key);
        if (known == null || known.count() <= freeFailures) {
            return 0;
        }
        long lock = Math.min(1L << Math.min(known.count() - freeFailures, 10), MAX_LOCK.toSeconds());
        long left = Duration.between(clock.instant(), known.last().plusSeconds(lock))
                .toMillis();
        return Math.max(0, Math.floorDiv(left + 999, 1000));
    }
}
