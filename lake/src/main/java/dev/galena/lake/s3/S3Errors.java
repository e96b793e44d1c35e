package dev.galena.lake.s3;

import dev.galena.cluster.RpcServer;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;

/**
 * Turns the SDK's exceptions into errors that name the cause and the way out, and hold no credential.
 *
 * @param server the endpoint, as errors name it
 */
record S3Errors(String server, S3Credentials credentials) {
    private static final Set<String> BAD_CREDENTIALS =
            Set.of("InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken");
    private static final int LONGEST_MESSAGE = 300;

    /** The server's code for an error; empty if it sent none, as for a HEAD request. */
    static String codeOf(AwsServiceException fault) {
        return Optional.ofNullable(fault.awsErrorDetails())
                .map(AwsErrorDetails::errorCode)
                .orElse("");
    }

    /** Whether the server knows who asks, and refuses them. */
    static boolean isForbidden(AwsServiceException fault) {
        return fault.statusCode() == 403 && codeOf(fault).matches("|AccessDenied");
    }

    /** The exception is not kept as the cause, since its text is not redacted. */
    GalenaException failure(String action, String what, Exception fault) {
        return new GalenaException(
                ErrorCode.CLUSTER, "Cannot " + action + " " + what + ": " + credentials.redact(reason(fault)));
    }

    private String reason(Exception fault) {
        if (fault instanceof AwsServiceException refusal) {
            String code = codeOf(refusal);
            return server + " answered " + (refusal.statusCode() + " " + code).strip() + advice(refusal, code);
        }
        if (fault instanceof S3Credentials.MissingException) {
            return "no credentials were found. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, sign in to an AWS profile,"
                    + " or give keys in Hadoop's core-site.xml.";
        }
        String cause = RpcServer.describe(fault).replaceAll(" \\(SDK Attempt Count: \\d+\\)", "");
        return fault instanceof SdkClientException
                ? "no complete answer came from " + server + ". Check the endpoint and the network. " + cause
                : cause;
    }

    private String advice(AwsServiceException fault, String code) {
        if (BAD_CREDENTIALS.contains(code)) {
            return ". The credentials are wrong, or have expired.";
        }
        if (code.equals("NoSuchBucket")) {
            return ". Check the bucket's name, and the endpoint under `remote.s3`.";
        }
        if (isForbidden(fault)) {
            return ". Check that the credentials allow this.";
        }
        if (fault.isThrottlingException() || (fault.statusCode() >= 500 && fault.statusCode() != 501)) {
            return ", also when asked again. Try later.";
        }
        String message = credentials.redact(Objects.requireNonNullElse(
                fault.awsErrorDetails() == null ? null : fault.awsErrorDetails().errorMessage(), ""));
        return ". Check the endpoint and the region under `remote.s3`. "
                + message.substring(0, Math.min(message.length(), LONGEST_MESSAGE));
    }
}
