package dev.galena.model;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A path of galena.yaml that has the form {@code scheme://authority/path}. Any other path is on this machine.
 *
 * @param path without closing slashes; it may be a glob, which {@link java.net.URI} would refuse
 */
public record RemoteUri(String scheme, String authority, String path) {
    private static final Pattern FORM = Pattern.compile("(?s)([A-Za-z][A-Za-z0-9+.-]*)://([^/]*)(.*?)/*");

    public boolean isS3() {
        return scheme.equals("s3") || scheme.equals("s3a");
    }

    /** The spelling by which locations are compared, since {@code s3://} and {@code s3a://} name the same files. */
    public static String canonical(String location) {
        return location.startsWith("s3://") ? "s3a" + location.substring("s3".length()) : location;
    }

    /** Absent for a local path. */
    public static Optional<RemoteUri> parse(String text) {
        Matcher parts = FORM.matcher(text);
        return parts.matches()
                ? Optional.of(new RemoteUri(parts.group(1), parts.group(2), parts.group(3)))
                : Optional.empty();
    }
}
