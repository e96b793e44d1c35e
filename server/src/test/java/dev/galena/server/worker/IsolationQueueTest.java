package dev.galena.server.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.galena.engine.Cancellation;
import dev.galena.sql.GalenaException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class IsolationQueueTest {
    @Test
    void theWorkerStopsEvenIfTheLastCallWasCancelledWhileQueued() throws InterruptedException {
        CountDownLatch ended = new CountDownLatch(1);
        IsolationQueue queue = new IsolationQueue(Duration.ofMillis(300), ended::countDown);
        Cancellation cancelled = new Cancellation();
        cancelled.cancel();

        queue.acquire(Duration.ZERO, new Cancellation());
        queue.release();
        assertThatThrownBy(() -> queue.acquire(Duration.ZERO, cancelled)).isInstanceOf(GalenaException.class);
        assertThat(ended.await(30, TimeUnit.SECONDS)).isTrue();
    }
}
