package dev.galena.server.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.ongres.scram.common.ScramFunctions;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.net.InetAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Checks passwords for all doors. It throws {@code UNAUTHENTICATED}, or {@code THROTTLED} for a client that has been
 * guessing. Thread-safe.
 */
public final class Authenticator {
    private static final Duration USERS_KEPT = Duration.ofSeconds(1);

    private final byte[] secret = RandomTokens.bytes(32);
    private final LoginThrottle byUser;
    private final LoginThrottle byAddress;
    private final LoadingCache<Boolean, Map<String, User>> known;
    /** Which passwords were right and which wrong, under a keyed hash, so that only a new one costs the slow hash. */
    private final Cache<Attempt, Boolean> outcomes =
            Caffeine.newBuilder().executor(Runnable::run).maximumSize(10_000).build();

    private record Attempt(String name, Optional<ScramVerifier> verifier, String password) {}

    public Authenticator(UserStore userStore, Clock clock) {
        byUser = new LoginThrottle(5, clock);
        byAddress = new LoginThrottle(30, clock);
        known = Caffeine.newBuilder()
                .executor(Runnable::run)
                .expireAfterWrite(USERS_KEPT)
                .build(key -> userStore.all().stream().collect(Collectors.toMap(User::name, user -> user)));
    }

    /** Checks a password that a client sent. One that it repeats is one guess, so a stale script locks nobody out. */
    public User withPassword(InetAddress client, String name, String password) {
        requireUnlocked(client, name);
        String keyed = HexFormat.of().formatHex(keyed(password));
        Optional<User> proven = find(name)
                .filter(user -> Boolean.TRUE.equals(outcomes.getIfPresent(attempt(name, Optional.of(user), keyed))));
        if (proven.isPresent()) {
            return proven.get();
        }
        Optional<User> user = findAnew(name);
        Attempt attempt = attempt(name, user, keyed);
        if (Boolean.FALSE.equals(outcomes.getIfPresent(attempt)) || !tryOnce(client, attempt, password)) {
            throw wrong();
        }
        return user.orElseThrow();
    }

    private static Attempt attempt(String name, Optional<User> user, String keyedPassword) {
        return new Attempt(User.fold(name), user.map(User::verifier), keyedPassword);
    }

    /** One at a time, so that guesses made together are still counted, and use one core at most. */
    private synchronized boolean tryOnce(InetAddress client, Attempt attempt, String password) {
        Boolean outcome = outcomes.getIfPresent(attempt);
        if (outcome != null) {
            return outcome;
        }
        requireUnlocked(client, attempt.name());
        boolean right = password.length() <= UserStore.LONGEST_PASSWORD
                && attempt.verifier().orElseGet(() -> decoy(attempt.name())).matches(password);
        if (!right) {
            fail(client, attempt.name());
        }
        outcomes.put(attempt, right);
        return right;
    }

    /** What to run a SCRAM exchange with. An unknown name gets a decoy, so that it cannot be told from a wrong password. */
    public ScramVerifier challenge(InetAddress client, String name) {
        requireUnlocked(client, name);
        return findAnew(name).map(User::verifier).orElseGet(() -> decoy(name));
    }

    /** Ends a SCRAM exchange that used the given verifier. */
    public synchronized User withProof(InetAddress client, String name, ScramVerifier verifier, boolean proven) {
        requireUnlocked(client, name);
        Optional<User> user =
                find(name).filter(found -> proven && found.verifier().equals(verifier));
        if (user.isEmpty()) {
            fail(client, name);
        }
        return user.orElseThrow(Authenticator::wrong);
    }

    /** A user who logged in earlier, with today's role; absent if they were removed or their password has changed. */
    public Optional<User> stillValid(User user) {
        return find(user.name()).filter(now -> now.verifier().equals(user.verifier()));
    }

    private Optional<User> find(String name) {
        return Optional.ofNullable(known.get(true).get(User.fold(name)));
    }

    /** A password that was set a moment ago must not count as a guess. */
    private Optional<User> findAnew(String name) {
        known.invalidateAll();
        return find(name);
    }

    private ScramVerifier decoy(String name) {
        return ScramVerifier.decoy(Arrays.copyOf(keyed("salt of " + User.fold(name)), ScramVerifier.SALT_BYTES));
    }

    private byte[] keyed(String text) {
        return ScramFunctions.hmac(ScramVerifier.MECHANISM, secret, text.getBytes(UTF_8));
    }

    private void requireUnlocked(InetAddress client, String name) {
        long seconds =
                Math.max(byUser.lockedSeconds(List.of(client, User.fold(name))), byAddress.lockedSeconds(client));
        if (seconds > 0) {
            throw new GalenaException(ErrorCode.THROTTLED, "Too many wrong passwords. Try again in " + seconds + " s.");
        }
    }

    private void fail(InetAddress client, String name) {
        byUser.fail(List.of(client, User.fold(name)));
        byAddress.fail(client);
    }

    private static GalenaException wrong() {
        return new GalenaException(ErrorCode.UNAUTHENTICATED, "The user name or the password is wrong.");
    }
}
