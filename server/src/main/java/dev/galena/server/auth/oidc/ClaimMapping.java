package dev.galena.server.auth.oidc;

import dev.galena.server.auth.Role;
import dev.galena.server.auth.UserStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which claims give a user's name, groups and role. A claim is a name, or a path such as {@code realm_access.roles}.
 *
 * @param operatorValue the value of the role's claim that makes an operator; without it, all are readers
 */
public record ClaimMapping(String nameClaim, String groupsClaim, String roleClaim, Optional<String> operatorValue) {
    public static final ClaimMapping DEFAULT =
            new ClaimMapping("preferred_username", "groups", "groups", Optional.empty());

    /** Anyone can claim an email address, so one counts only if the provider has verified it. */
    Optional<String> name(Map<String, ?> claims) {
        boolean unverified = nameClaim.equals("email")
                && !String.valueOf(claims.get("email_verified")).equals("true");
        return !unverified && find(claims, nameClaim) instanceof String name ? Optional.of(name) : Optional.empty();
    }

    Set<String> groups(Map<String, ?> claims) {
        return values(claims, groupsClaim)
                .filter(UserStore::isValidGroup)
                .map(UserStore::groupName)
                .collect(Collectors.toUnmodifiableSet());
    }

    Role role(Map<String, ?> claims) {
        return operatorValue.isPresent() && values(claims, roleClaim).anyMatch(operatorValue.get()::equals)
                ? Role.OPERATOR
                : Role.READER;
    }

    private static Stream<String> values(Map<String, ?> claims, String claim) {
        Object value = find(claims, claim);
        Stream<?> items = value instanceof List<?> list ? list.stream() : Stream.ofNullable(value);
        return items.filter(String.class::isInstance).map(String.class::cast);
    }

    /** A whole name is tried first, since a claim that is named by a URL has dots in it. */
    private static @Nullable Object find(Map<?, ?> claims, String path) {
        int dot = path.indexOf('.');
        if (dot < 0 || claims.containsKey(path)) {
            return claims.get(path);
        }
        return claims.get(path.substring(0, dot)) instanceof Map<?, ?> inner
                ? find(inner, path.substring(dot + 1))
                : null;
    }
}
