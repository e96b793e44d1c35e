package dev.galena.server.postgres;

import dev.galena.server.postgres.wire.BackendMessageWriter;
import dev.galena.server.postgres.wire.FrontendMessage;
import dev.galena.server.postgres.wire.MessageChannel;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;

/**
 * The message that a client sends before it logs in.
 *
 * @param cancelKeyBytes the length of a cancel key in the client's version of the protocol
 */
record StartupMessage(String user, String database, Map<String, String> settings, int cancelKeyBytes) {
    private static final int CANCEL_REQUEST = 1234 << 16 | 5678;
    private static final int TLS_REQUEST = 1234 << 16 | 5679;
    private static final int GSS_REQUEST = 1234 << 16 | 5680;
    private static final int NEWEST_MINOR = 2;
    private static final Pattern OPTION = Pattern.compile("(?:-c\\s*|--)([\\w.-]++)=((?:\\\\.|[^\\s\\\\])*+)");

    /** Negotiates encryption and the protocol version. Absent if the client connected only to cancel a query. */
    static Optional<StartupMessage> read(
            MessageChannel channel, Optional<SSLContext> tls, BiConsumer<Integer, byte[]> cancel) throws IOException {
        Set<Integer> asked = new HashSet<>();
        while (true) {
            FrontendMessage message = channel.readStartup(tls);
            int code = message.int32();
            if (code == CANCEL_REQUEST) {
                // Accepted without TLS too, because most drivers send it that way. It holds only the cancel key.
                cancel.accept(message.int32(), message.rest());
                return Optional.empty();
            }
            if (code != TLS_REQUEST && code != GSS_REQUEST) {
                if (tls.isPresent() && !channel.isSecure()) {
                    throw new PostgresException(
                            SqlState.NOT_AUTHORIZED, "This server needs TLS. Connect with sslmode=require.");
                }
                return Optional.of(parse(code, message, channel.writer()));
            }
            if (channel.isSecure() || !asked.add(code)) {
                throw PostgresException.violation("The client asked for encryption twice.");
            }
            boolean granted = code == TLS_REQUEST && tls.isPresent();
            channel.writer().encryptionResponse(granted ? 'S' : 'N');
            channel.flush();
            if (granted) {
                channel.startTls(tls.orElseThrow());
            }
        }
    }

    private static StartupMessage parse(int version, FrontendMessage message, BackendMessageWriter writer) {
        int minor = version & 0xFFFF;
        if (version >>> 16 != 3) {
            throw new PostgresException(
                    SqlState.NOT_SUPPORTED,
                    "The client speaks protocol " + (version >>> 16) + "." + minor + "; the server speaks 3.0 to 3.2.");
        }
        Map<String, String> settings = new LinkedHashMap<>();
        for (String name = message.text(); !name.isEmpty(); name = message.text()) {
            settings.put(name, message.text());
        }
        message.requireEnd();
        List<String> extensions = settings.keySet().stream()
                .filter(name -> name.startsWith("_pq_."))
                .toList();
        if (minor > NEWEST_MINOR || !extensions.isEmpty()) {
            writer.begin('v').int32(3 << 16 | Math.min(minor, NEWEST_MINOR)).int32(extensions.size());
            extensions.forEach(writer::text);
            writer.end();
        }
        if (!settings.getOrDefault("replication", "off").matches("false|off|no|0")) {
            throw new PostgresException(SqlState.NOT_SUPPORTED, "Galena has no replication.");
        }
        String user = settings.getOrDefault("user", "");
        if (user.isEmpty()) {
            throw new PostgresException(SqlState.NOT_AUTHORIZED, "The client named no user.");
        }
        // As in PostgreSQL, a setting that has a field of its own overrides one in the options.
        Map<String, String> all = new LinkedHashMap<>();
        OPTION.matcher(settings.getOrDefault("options", ""))
                .results()
                .forEach(option -> all.put(
                        option.group(1).replace('-', '_'), option.group(2).replaceAll("\\\\(.)", "$1")));
        all.putAll(settings);
        String database = settings.getOrDefault("database", "");
        return new StartupMessage(user, database.isEmpty() ? "galena" : database, all, minor < 2 ? 4 : 32);
    }
}
