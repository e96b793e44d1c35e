package dev.galena.server.http;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.server.auth.Authenticator;
import dev.galena.server.auth.RandomTokens;
import dev.galena.server.auth.User;
import java.time.Duration;
import java.util.Optional;

/** Logins that are kept in memory under a random key. Each ends early if its credential does. Thread-safe. */
final class Sessions {
    static final Duration LIFETIME = Duration.ofHours(12);

    private final Authenticator authenticator;
    private final Cache<String, User> users = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(10_000)
            .expireAfterWrite(LIFETIME)
            .build();

    Sessions(Authenticator authenticator) {
        this.authenticator = authenticator;
    }

    String open(User user) {
        String key = RandomTokens.token();
        users.put(key, user);
        return key;
    }

    User require(String key) {
        return Optional.ofNullable(users.getIfPresent(key))
                .flatMap(authenticator::revalidate)
                .orElseThrow(Authenticator::sessionEnded);
    }

    /** Returns whether there was such a session. */
    boolean close(String key) {
        return users.asMap().remove(key) != null;
    }
}
