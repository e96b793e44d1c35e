package dev.galena.cli.command;

import dev.galena.server.auth.oidc.ClaimMapping;
import dev.galena.server.auth.oidc.OidcOptions;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of {@code serve} that set up single sign-on. Each can be an environment variable instead. */
final class OidcArguments {
    @Spec
    private CommandSpec command;

    @Option(
            names = "--oidc-issuer",
            paramLabel = "URL",
            defaultValue = "${env:GALENA_OIDC_ISSUER}",
            description = "The OpenID provider. Each --oidc option is also a variable, as in $GALENA_OIDC_ISSUER.")
    private @Nullable String issuer;

    @Option(
            names = "--oidc-client-id",
            paramLabel = "ID",
            defaultValue = "${env:GALENA_OIDC_CLIENT_ID}",
            description = "Galena's client at the provider. Its secret, if any, is $GALENA_OIDC_CLIENT_SECRET.")
    private @Nullable String clientId;

    @Option(
            names = "--oidc-scopes",
            paramLabel = "SCOPES",
            defaultValue = "${env:GALENA_OIDC_SCOPES}",
            description = "What to ask for besides openid. Default: \"" + OidcOptions.DEFAULT_SCOPES + "\".")
    private @Nullable String scopes;

    @Option(
            names = "--oidc-audience",
            paramLabel = "NAME",
            defaultValue = "${env:GALENA_OIDC_AUDIENCE}",
            description = "Takes the provider's access tokens for this audience. Default: takes none.")
    private @Nullable String audience;

    @Option(
            names = "--oidc-name-claim",
            paramLabel = "CLAIM",
            defaultValue = "${env:GALENA_OIDC_NAME_CLAIM}",
            description = "The claim with a user's name. Default: preferred_username.")
    private @Nullable String nameClaim;

    @Option(
            names = "--oidc-groups-claim",
            paramLabel = "CLAIM",
            defaultValue = "${env:GALENA_OIDC_GROUPS_CLAIM}",
            description = "The claim with a user's groups. Default: groups.")
    private @Nullable String groupsClaim;

    @Option(
            names = "--oidc-role-claim",
            paramLabel = "CLAIM",
            defaultValue = "${env:GALENA_OIDC_ROLE_CLAIM}",
            description = "The claim that --oidc-operator is looked for in. Default: that of the groups.")
    private @Nullable String roleClaim;

    @Option(
            names = "--oidc-operator",
            paramLabel = "VALUE",
            defaultValue = "${env:GALENA_OIDC_OPERATOR}",
            description = "The group or role that makes an operator. Default: all are readers.")
    private @Nullable String operator;

    @Option(
            names = "--oidc-public-url",
            paramLabel = "URL",
            defaultValue = "${env:GALENA_OIDC_PUBLIC_URL}",
            description = "Where browsers reach the console, if that is through a proxy.")
    private @Nullable String publicUrl;

    @Option(
            names = "--oidc-token-days",
            paramLabel = "N",
            defaultValue = "${env:GALENA_OIDC_TOKEN_DAYS:-" + OidcOptions.DEFAULT_GRACE_DAYS + "}",
            description = "How long a user's tokens work after their last single sign-on. Default: "
                    + OidcOptions.DEFAULT_GRACE_DAYS + ".")
    private int tokenDays;

    Optional<OidcOptions> options(Function<String, Optional<String>> environment) {
        if (given(issuer).isEmpty()) {
            if (given(clientId).isPresent()
                    || command.commandLine().getParseResult().matchedOptions().stream()
                            .anyMatch(option -> option.longestName().startsWith("--oidc-"))) {
                throw new GalenaException(
                        ErrorCode.INVALID_ARGUMENT, "Single sign-on needs --oidc-issuer: the provider's URL.");
            }
            return Optional.empty();
        }
        String groups = given(groupsClaim).orElse(ClaimMapping.DEFAULT.groupsClaim());
        return Optional.of(new OidcOptions(
                url("--oidc-issuer", given(issuer).orElseThrow()),
                given(clientId).orElse(""),
                environment.apply("GALENA_OIDC_CLIENT_SECRET"),
                given(scopes).orElse(OidcOptions.DEFAULT_SCOPES),
                given(audience),
                new ClaimMapping(
                        given(nameClaim).orElse(ClaimMapping.DEFAULT.nameClaim()),
                        groups,
                        given(roleClaim).orElse(groups),
                        given(operator)),
                given(publicUrl).map(text -> url("--oidc-public-url", text)),
                Duration.ofDays(tokenDays)));
    }

    /** An empty variable counts as unset. */
    private static Optional<String> given(@Nullable String value) {
        return Optional.ofNullable(value).filter(text -> !text.isBlank());
    }

    private static URI url(String option, String text) {
        try {
            return URI.create(text);
        } catch (IllegalArgumentException malformed) {
            throw new GalenaException(ErrorCode.INVALID_ARGUMENT, option + " is not a URL.", malformed);
        }
    }
}
