package dev.galena.storage;

import dev.galena.sql.Digests;

/** The versions of remote files as tables record them. A prefix tells them from those of local files. */
public final class RemoteVersions {
    private static final String PREFIX = "remote ";

    private RemoteVersions() {}

    public static String of(RemoteFile file) {
        return PREFIX + file.version();
    }

    public static boolean isRemote(String version) {
        return version.startsWith(PREFIX);
    }

    /** The file that has such a version. */
    public static RemoteFile.Listed file(String uri, long bytes, String version) {
        return new RemoteFile.Listed(uri, bytes, version.substring(PREFIX.length()));
    }

    /** Used in place of a hash of the file's content, which would take a download. */
    public static String hash(String uri, String version) {
        return Digests.name(uri, version) + Digests.name(version, uri);
    }
}
