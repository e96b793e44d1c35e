package dev.galena.plugin;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.File;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Comparator;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds the {@code lake} module, JDBC drivers and users' own jars. They lie on the class path, or in the folders that
 * the system property {@value #PROPERTY} lists. No such jar is opened until this class is first used.
 */
public final class Plugins {
    public static final String PROPERTY = "galena.plugins";

    private static final ClassLoader LOADER = new URLClassLoader(jars(), Plugins.class.getClassLoader());

    private Plugins() {}

    public static ClassLoader loader() {
        return LOADER;
    }

    /** A new instance of one of the {@code lake} module's services. The purpose starts the error if it is missing. */
    public static <T> T require(Class<T> service, String purpose) {
        return ServiceLoader.load(service, LOADER)
                .findFirst()
                .orElseThrow(() -> new GalenaException(
                        ErrorCode.INVALID_MODEL,
                        purpose + " needs the galena-lake library. Use the galena command, or add"
                                + " dev.galena:galena-lake to your program's dependencies."));
    }

    /** Runs a library's code. Many libraries find their own parts through the thread's class loader. */
    public static <T> T call(Supplier<T> work) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(LOADER);
        try {
            return work.get();
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    /** Galena's own jar comes first, so that finding its services opens no other. */
    private static URL[] jars() {
        return Stream.of(System.getProperty(PROPERTY, "").split(File.pathSeparator, -1))
                .filter(folder -> !folder.isEmpty())
                .flatMap(folder -> Stream.of(Objects.requireNonNullElse(new File(folder).listFiles(), new File[0]))
                        .sorted())
                .filter(file -> file.getName().endsWith(".jar"))
                .sorted(Comparator.comparing(file -> !file.getName().startsWith("galena-")))
                .map(Plugins::url)
                .toArray(URL[]::new);
    }

    private static URL url(File jar) {
        try {
            return jar.toURI().toURL();
        } catch (MalformedURLException fault) {
            throw new UncheckedIOException(fault);
        }
    }
}
