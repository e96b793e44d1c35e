package dev.galena.lake.s3;

import dev.galena.cluster.CancellableWait;
import dev.galena.plugin.Plugins;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;

/**
 * Runs requests on its own threads and connections, so that the caller can cancel them. An interrupt does not end a
 * read from a socket, so each thread's HTTP request is tracked, and aborted. Thread-safe.
 */
final class RequestPool implements AutoCloseable {
    private static final int THREADS_PER_BATCH = 16;
    private static final int MAX_CONNECTIONS = 500;
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);
    private static final ThreadLocal<@Nullable Worker> CURRENT = new ThreadLocal<>();

    private final ExecutorService threads = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "galena-s3");
        thread.setDaemon(true);
        thread.setContextClassLoader(Plugins.loader());
        return thread;
    });
    private final SdkHttpClient http = new TrackingClient(Apache5HttpClient.builder()
            .maxConnections(MAX_CONNECTIONS)
            .connectionTimeout(CONNECT_TIMEOUT)
            .build());

    SdkHttpClient httpClient() {
        return http;
    }

    /**
     * Maps the items concurrently, and keeps their order. The first failure stops the others, and so does an exception
     * from {@code whileWaiting}. It waits for them to stop, since the caller may delete their files next.
     */
    <T, R> List<R> map(Collection<T> items, Function<T, R> work, Runnable whileWaiting) {
        whileWaiting.run();
        List<T> inputs = List.copyOf(items);
        AtomicReferenceArray<R> results = new AtomicReferenceArray<>(inputs.size());
        AtomicInteger next = new AtomicInteger();
        CompletableFuture<Boolean> outcome = new CompletableFuture<>();
        List<Worker> workers = Stream.generate(Worker::new)
                .limit(Math.min(inputs.size(), THREADS_PER_BATCH))
                .toList();
        List<CompletableFuture<?>> running = new ArrayList<>();
        for (Worker worker : workers) {
            running.add(CompletableFuture.runAsync(
                    () -> worker.run(outcome, () -> {
                        for (int i = next.getAndIncrement();
                                i < inputs.size() && !outcome.isDone();
                                i = next.getAndIncrement()) {
                            results.set(i, work.apply(inputs.get(i)));
                        }
                    }),
                    threads));
        }
        CompletableFuture<?> ended = CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new))
                .thenRun(() -> outcome.complete(true));
        try {
            CancellableWait.until(outcome, whileWaiting);
        } catch (RuntimeException | Error fault) {
            outcome.complete(false);
            workers.forEach(Worker::stop);
            CancellableWait.atMost(ended, STOP_TIMEOUT);
            throw fault;
        }
        return IntStream.range(0, inputs.size())
                .mapToObj(i -> Objects.requireNonNull(results.get(i)))
                .toList();
    }

    /** Lets this thread's remaining requests run although its batch is cancelled. They are to clean up after it. */
    static void ignoreCancellation() {
        Optional.ofNullable(CURRENT.get()).ifPresent(Worker::detach);
    }

    @Override
    public void close() {
        threads.shutdownNow();
        http.close();
    }

    /** One thread's part of a batch. */
    private static final class Worker {
        private Optional<Thread> thread = Optional.empty();
        private Optional<ExecutableHttpRequest> request = Optional.empty();
        private boolean stopped;

        void run(CompletableFuture<?> outcome, Runnable work) {
            attach();
            try {
                work.run();
            } catch (RuntimeException | Error fault) {
                outcome.completeExceptionally(fault);
            } finally {
                detach();
            }
        }

        private synchronized void attach() {
            thread = Optional.of(Thread.currentThread());
            CURRENT.set(this);
        }

        synchronized void detach() {
            thread = Optional.empty();
            request = Optional.empty();
            CURRENT.remove();
            Thread.interrupted();
        }

        synchronized void track(ExecutableHttpRequest next) {
            if (stopped) {
                throw AbortedException.create("Cancelled");
            }
            request = Optional.of(next);
        }

        synchronized void stop() {
            stopped = true;
            thread.ifPresent(Thread::interrupt);
            request.ifPresent(ExecutableHttpRequest::abort);
        }
    }

    private record TrackingClient(SdkHttpClient connections) implements SdkHttpClient {
        @Override
        public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
            ExecutableHttpRequest prepared = connections.prepareRequest(request);
            Optional.ofNullable(CURRENT.get()).ifPresent(worker -> worker.track(prepared));
            return prepared;
        }

        @Override
        public void close() {
            connections.close();
        }
    }
}
