package dev.galena.server.rest;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.catalog.LiteralRedactor;
import dev.galena.query.QueryRequest;
import dev.galena.query.analyze.ParameterValue;
import dev.galena.query.execute.QueryExecutor;
import dev.galena.server.auth.Role;
import dev.galena.server.auth.ScramVerifier;
import dev.galena.server.auth.User;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The latest statement of each shape that each user has sent, with its values, so that it can be run again. The query
 * log has no values, and these are held in memory only. Thread-safe.
 */
final class RecentStatements {
    private static final int MAX_CHARACTERS = 2 << 20;
    private static final int MAX_LENGTH = 20_000;

    private final Cache<Key, String> statements = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_CHARACTERS)
            .<Key, String>weigher((key, sql) -> key.fingerprint().length() + sql.length())
            .build();

    /** @param login differs for a new user who has a removed one's name */
    private record Key(ScramVerifier login, String fingerprint) {}

    void add(User user, QueryRequest request) {
        Optional.of(request.sql())
                .filter(sql -> sql.length() <= MAX_LENGTH)
                .flatMap(sql -> request.parameters().isEmpty()
                        ? Optional.of(sql)
                        : ParameterValue.inline(
                                sql,
                                request.parameters().stream()
                                        .map(ParameterValue::of)
                                        .toList()))
                .filter(sql -> sql.length() <= MAX_LENGTH)
                .ifPresent(sql -> statements.put(new Key(user.verifier(), QueryExecutor.fingerprintOf(sql)), sql));
    }

    /** The statements that a user may see, by their shape in the log: their own, and for an operator everyone's. */
    Map<String, String> byShape(User user) {
        Map<String, String> visible = new HashMap<>();
        statements.asMap().forEach((key, sql) -> {
            if (key.login().equals(user.verifier())) {
                visible.put(LiteralRedactor.sql(key.fingerprint()), sql);
            } else if (user.role() == Role.OPERATOR) {
                visible.putIfAbsent(LiteralRedactor.sql(key.fingerprint()), sql);
            }
        });
        return visible;
    }
}
