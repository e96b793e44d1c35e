package dev.galena.server.console;

import static io.javalin.http.HandlerType.GET;

import dev.galena.server.http.RouteAccess;
import dev.galena.server.http.RouteRegistry;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.webjars.WebJarVersionLocator;

/** The console's page, scripts and styles. They hold no data, so they need no login. */
public final class ConsoleFiles {
    /** With Trusted Types and no policy, the browser refuses any string that a script would turn into markup. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
            + "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
            + "require-trusted-types-for 'script'; trusted-types 'none'";

    private static final String FOLDER = "/dev/galena/server/console/";
    private static final Pattern OWN_FILE = Pattern.compile("([a-z]+/)?[a-z-]+\\.(js|css|json|svg)");
    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html",
            "js", "text/javascript",
            "css", "text/css",
            "json", "application/json",
            "svg", "image/svg+xml");

    private final WebJarVersionLocator webJars = new WebJarVersionLocator();
    private final Map<String, String> libraries = Map.of(
            "lib/chart.js", inWebJar("chart.js", "dist/chart.umd.min.js"),
            "lib/codemirror.js", inWebJar("codemirror", "lib/codemirror.js"),
            "lib/codemirror.css", inWebJar("codemirror", "lib/codemirror.css"),
            "lib/sql-mode.js", inWebJar("codemirror", "mode/sql/sql.js"),
            "lib/show-hint.js", inWebJar("codemirror", "addon/hint/show-hint.js"),
            "lib/show-hint.css", inWebJar("codemirror", "addon/hint/show-hint.css"),
            "lib/match-brackets.js", inWebJar("codemirror", "addon/edit/matchbrackets.js"));

    public void addTo(RouteRegistry routes) {
        routes.add(GET, "/", RouteAccess.ANYONE, context -> {
            context.header("Content-Security-Policy", POLICY).header("Referrer-Policy", "no-referrer");
            send(context, FOLDER + "index.html");
        });
        routes.add(GET, "/console/<file>", RouteAccess.ANYONE, context -> {
            String file = context.pathParam("file");
            if (!OWN_FILE.matcher(file).matches()) {
                throw missing(context);
            }
            send(context, libraries.getOrDefault(file, FOLDER + file));
        });
    }

    private String inWebJar(String name, String file) {
        return "/" + Objects.requireNonNull(webJars.fullPath(name, file), name);
    }

    /** The browser caches the file but revalidates it on each use, so an upgrade never mixes versions. */
    private static void send(Context context, String resource) throws IOException {
        try (InputStream stream = ConsoleFiles.class.getResourceAsStream(resource)) {
            if (stream == null) {
                throw missing(context);
            }
            byte[] content = stream.readAllBytes();
            CRC32C checksum = new CRC32C();
            checksum.update(content);
            String tag = "\"" + content.length + "-" + Long.toHexString(checksum.getValue()) + "\"";
            // Javalin answers 304 if the request has this tag.
            context.header("Cache-Control", "no-cache")
                    .header("ETag", tag)
                    .contentType(TYPES.get(resource.substring(resource.lastIndexOf('.') + 1)) + "; charset=utf-8")
                    .result(content);
        }
    }

    private static GalenaException missing(Context context) {
        return new GalenaException(
                ErrorCode.NOT_FOUND, "There is nothing at " + context.path() + ". The console is at /.");
    }
}
