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
 * Checks passwords for all protocols. It throws {@code UNAUTHENTICATED} for a wrong password, or {@code THROTTLED}
 * after too many of them. Thread-safe.
 */
public final class Authenticator {
    private static final Duration USER_CACHE_TTL = Duration.ofSeconds(1);

    private final byte[] secret = RandomTokens.bytes(32);
    private final LoginThrottle byUser;
    private final LoginThrottle byAddress;
    private final LoadingCache<Boolean, Map<String, User>> users;
    /** Caches whether each password was right, so that only a new one costs the slow hash. Keys hold only its HMAC. */
    private final Cache<Attempt, Boolean> outcomes =
            Caffeine.newBuilder().executor(Runnable::run).maximumSize(10_000).build();

    private record Attempt(String name, Optional<ScramVerifier> verifier, String password) {}

    public Authenticator(UserStore store, Clock clock) {
        byUser = new LoginThrottle(5, clock);
        byAddress = new LoginThrottle(30, clock);
        users = Caffeine.newBuilder()
                .executor(Runnable::run)
                .expireAfterWrite(USER_CACHE_TTL)
                .build(key -> store.all().stream().collect(Collectors.toMap(User::name, user -> user)));
    }

    /**
     * Checks a password that a client sent. A wrong password counts only once however often it is repeated, so a script
     * with an old password locks nobody out.
     */
    public User authenticate(InetAddress client, String name, String password) {
        requireUnlocked(client, name);
        String passwordHmac = HexFormat.of().formatHex(hmac(password));
        Optional<User> verified = find(name)
                .filter(user ->
                        Boolean.TRUE.equals(outcomes.getIfPresent(attempt(name, Optional.of(user), passwordHmac))));
        if (verified.isPresent()) {
            return verified.get();
        }
        Optional<User> user = findUncached(name);
        Attempt attempt = attempt(name, user, passwordHmac);
        if (Boolean.FALSE.equals(outcomes.getIfPresent(attempt)) || !verify(client, attempt, password)) {
            throw wrongPassword();
        }
        return user.orElseThrow();
    }

    private static Attempt attempt(String name, Optional<User> user, String keyedPassword) {
        return new Attempt(User.fold(name), user.map(User::verifier), keyedPassword);
    }

    /** Synchronized, so that concurrent guesses are all counted and use one core at most. */
    private synchronized boolean verify(InetAddress client, Attempt attempt, String password) {
        Boolean outcome = outcomes.getIfPresent(attempt);
        if (outcome != null) {
            return outcome;
        }
        requireUnlocked(client, attempt.name());
        boolean right = password.length() <= UserStore.MAX_PASSWORD_LENGTH
                && attempt.verifier().orElseGet(() -> decoy(attempt.name())).matches(password);
        if (!right) {
            recordFailure(client, attempt.name());
        }
        outcomes.put(attempt, right);
        return right;
    }

    /**
     * Returns the verifier for a SCRAM exchange. An unknown name gets a decoy, so that it fails just as a wrong
     * password does.
     */
    public ScramVerifier startScram(InetAddress client, String name) {
        requireUnlocked(client, name);
        return findUncached(name).map(User::verifier).orElseGet(() -> decoy(name));
    }

    /** Ends a SCRAM exchange that used the given verifier. */
    public synchronized User finishScram(InetAddress client, String name, ScramVerifier verifier, boolean verified) {
        requireUnlocked(client, name);
        Optional<User> user =
                find(name).filter(found -> verified && found.verifier().equals(verifier));
        if (user.isEmpty()) {
            recordFailure(client, name);
        }
        return user.orElseThrow(Authenticator::wrongPassword);
    }

    /**
     * Looks up a logged-in user again, for their current role. Absent if they were removed or their password changed.
     */
    public Optional<User> revalidate(User user) {
        return find(user.name()).filter(now -> now.verifier().equals(user.verifier()));
    }

    private Optional<User> find(String name) {
        return Optional.ofNullable(users.get(true).get(User.fold(name)));
    }

    /** Bypasses the cache, so that a password that was set a moment ago is not counted as a wrong guess. */
    private Optional<User> findUncached(String name) {
        users.invalidateAll();
        return find(name);
    }

    private ScramVerifier decoy(String name) {
        return ScramVerifier.decoy(Arrays.copyOf(hmac("salt of " + User.fold(name)), ScramVerifier.SALT_BYTES));
    }

    private byte[] hmac(String text) {
        return ScramFunctions.hmac(ScramVerifier.MECHANISM, secret, text.getBytes(UTF_8));
    }

    private void requireUnlocked(InetAddress client, String name) {
        long seconds =
                Math.max(byUser.lockedSeconds(List.of(client, User.fold(name))), byAddress.lockedSeconds(client));
        if (seconds > 0) {
            throw new GalenaException(ErrorCode.THROTTLED, "Too many wrong passwords. Try again in " + seconds + " s.");
        }
    }

    private void recordFailure(InetAddress client, String name) {
        byUser.recordFailure(List.of(client, User.fold(name)));
        byAddress.recordFailure(client);
    }

    private static GalenaException wrongPassword() {
        return new GalenaException(ErrorCode.UNAUTHENTICATED, "The user name or the password is wrong.");
    }
}
