package dev.galena.lake.s3;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Passes HTTP requests on to a server on this machine, one on each connection, and spoils the chosen ones. */
final class FaultyProxy implements AutoCloseable {
    private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: *(\\d+)");

    private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final List<Rule> rules = new CopyOnWriteArrayList<>();
    private final int serverPort;

    /** Gets a permit whenever a client is left waiting. */
    final Semaphore stalled = new Semaphore(0);
    /** Gets a permit whenever such a client hangs up. */
    final Semaphore abandoned = new Semaphore(0);

    /** What the client gets in place of the server's answer. */
    interface Fault {
        void answer(Exchange exchange) throws IOException;
    }

    private record Rule(Pattern request, AtomicInteger left, Fault fault) {}

    /** One request. Bytes are held as Latin-1 text. */
    final class Exchange {
        private final Socket client;
        private final String request;

        private Exchange(Socket client, String request) {
            this.client = client;
            this.request = request;
        }

        String forward() throws IOException {
            try (Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
                server.getOutputStream().write(request.getBytes(StandardCharsets.ISO_8859_1));
                InputStream input = new BufferedInputStream(server.getInputStream());
                String head = readThrough(input, "\r\n\r\n");
                return request.startsWith("HEAD") ? head : head + readBody(input, head);
            }
        }

        void send(String bytes) throws IOException {
            client.getOutputStream().write(bytes.getBytes(StandardCharsets.ISO_8859_1));
        }

        void stall() throws IOException {
            stalled.release();
            try {
                client.getInputStream().transferTo(OutputStream.nullOutputStream());
            } finally {
                abandoned.release();
            }
        }
    }

    FaultyProxy(int serverPort) throws IOException {
        this.serverPort = serverPort;
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                threads.submit(() -> serve(client));
            }
        });
    }

    static Fault reply(int status, String body) {
        return exchange -> exchange.send("HTTP/1.1 " + status + " X\r\nConnection: close\r\nContent-Length: "
                + body.length() + "\r\n\r\n" + body);
    }

    static Fault error(int status, String code, String message) {
        return reply(status, "<Error><Code>" + code + "</Code><Message>" + message + "</Message></Error>");
    }

    static Fault edit(UnaryOperator<String> answer) {
        return exchange -> exchange.send(answer.apply(exchange.forward()));
    }

    /** Sends the headers and half of the body. */
    static Fault cut() {
        return edit(answer -> answer.substring(0, (answer.indexOf("\r\n\r\n") + 4 + answer.length()) / 2));
    }

    /** Spoils the next few requests whose first line contains a match. */
    void spoil(String request, int times, Fault fault) {
        rules.add(new Rule(Pattern.compile(request), new AtomicInteger(times), fault));
    }

    void reset() {
        rules.clear();
        requests.clear();
    }

    /** The first line and headers of each request so far. */
    List<String> requests() {
        return requests;
    }

    String endpoint() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    private boolean serve(Socket client) throws IOException {
        try (client) {
            InputStream input = new BufferedInputStream(client.getInputStream());
            String head = readThrough(input, "\r\n\r\n");
            requests.add(head);
            if (head.contains("100-continue")) {
                new Exchange(client, "").send("HTTP/1.1 100 Continue\r\n\r\n");
            }
            String request = head.replaceAll("(?im)^(connection|expect):.*\r\n", "")
                            .replaceFirst("\r\n", "\r\nConnection: close\r\n")
                    + readBody(input, head);
            rules.stream()
                    .filter(rule -> rule.request()
                                    .matcher(head.substring(0, head.indexOf('\r')))
                                    .find()
                            && rule.left().getAndDecrement() > 0)
                    .findFirst()
                    .map(Rule::fault)
                    .orElse(edit(answer -> answer))
                    .answer(new Exchange(client, request));
            return true;
        }
    }

    /** Goes by the headers, since the server does not always close a connection when it has answered. */
    private static String readBody(InputStream input, String head) throws IOException {
        if (head.contains("Transfer-Encoding: chunked")) {
            return readThrough(input, "\r\n0\r\n\r\n");
        }
        int length = LENGTH.matcher(head)
                .results()
                .mapToInt(found -> Integer.parseInt(found.group(1)))
                .sum();
        return new String(input.readNBytes(length), StandardCharsets.ISO_8859_1);
    }

    private static String readThrough(InputStream input, String end) throws IOException {
        StringBuilder text = new StringBuilder();
        while (text.indexOf(end, text.length() - end.length()) < 0) {
            int next = input.read();
            if (next < 0) {
                throw new EOFException();
            }
            text.append((char) next);
        }
        return text.toString();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
