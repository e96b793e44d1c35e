package dev.galena.storage;

/** The names of files and folders that are not data. The rules are Spark's. */
public final class HiddenNames {
    /** The ending of a file that Hadoop's shell is still copying. */
    public static final String COPYING = "._COPYING_";

    private HiddenNames() {}

    /** A name that starts with an underscore is not hidden if it has an equals sign, since it may be a partition's. */
    public static boolean isHidden(String name) {
        return (name.startsWith("_") && !name.contains("=")) || name.startsWith(".") || name.endsWith(COPYING);
    }

    /** Whether a name is hidden only because its file is being copied. */
    public static boolean isCopying(String name) {
        return name.endsWith(COPYING) && !isHidden(name.substring(0, name.length() - 1));
    }
}
