package dev.galena.bench.workload;

import dev.galena.bench.data.ExploreStatement;
import dev.galena.bench.data.ExploreStatement.Family;
import dev.galena.bench.harness.ComparableResult;
import dev.galena.bench.harness.ServerProcess;
import dev.galena.bench.harness.TimedAnswer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Asks a server statements over HTTP, one at a time. It fails if a shape repeats, or if an answer is not a cube's. */
final class ExploreClient {
    private static final Duration ROUND_INTERVAL = Duration.ofMillis(250);

    private final ServerProcess server;
    private final Set<String> shapes = new HashSet<>();

    /** An answer, with the {@link System#nanoTime} at which it was asked for and at which it had arrived. */
    record Answered(ExploreStatement statement, ComparableResult result, boolean fromMemory, long start, long end) {
        long nanos() {
            return end - start;
        }
    }

    ExploreClient(ServerProcess server) {
        this.server = server;
    }

    Answered ask(ExploreStatement statement) {
        if (!shapes.add(ExploreStatement.shape(statement.sql()))) {
            throw new IllegalStateException("An earlier statement had the shape of " + statement.sql());
        }
        long start = System.nanoTime();
        TimedAnswer answer = server.askCube(statement.sql());
        return new Answered(statement, answer.result(), answer.isFromMemory(), start, start + answer.nanos());
    }

    /** Asks one statement of each family, up to four times a second, until the answers so far are enough. */
    List<Answered> askUntil(Function<Family, ExploreStatement> statements, Predicate<List<Answered>> enough) {
        List<Answered> answers = new ArrayList<>();
        do {
            long next = System.nanoTime() + ROUND_INTERVAL.toNanos();
            Stream.of(Family.values()).map(statements).map(this::ask).forEach(answers::add);
            LockSupport.parkNanos(next - System.nanoTime());
        } while (!enough.test(answers));
        return answers;
    }

    int statements() {
        return shapes.size();
    }
}
