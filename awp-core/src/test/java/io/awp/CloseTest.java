package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.threadsOf;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Shutdowns.awaitClosed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Threading;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** When {@link WorkerPool#close()} throws, and what makes a shutdown clean. */
@ParameterizedClass
@EnumSource(names = {"OWN_THREADS", "IDLE_NEIGHBOURS"})
class CloseTest {
    private final Recorder recorder = new Recorder();
    private final Gate gate = new Gate(recorder);
    private final Threading threading;

    CloseTest(Threading threading) {
        this.threading = threading;
    }

    @Test
    void theCloseThatRanAnUncleanShutdownThrowsWithTheReport() {
        Duration timeout = Duration.ofMillis(100);
        try (WorkerPool pool = threading.quiet(gate).shutdownTimeout(timeout).start();
                gate) {
            int backlog = fill(pool, anyKey(pool), gate);

            assertThatThrownBy(pool::close).isInstanceOfSatisfying(UncleanShutdownException.class, thrown -> {
                assertThat(thrown.report()).isSameAs(pool.shutdown(PATIENCE));
                assertThat(thrown).hasMessageContaining(backlog + " unprocessed");
                assertThat(thrown.report().duration()).isBetween(timeout, PATIENCE);
            });
            pool.close();
        }
    }

    @Test
    void aCloseAfterARequestWaitsForTheReportButDoesNotThrow() {
        try (WorkerPool pool = threading.quiet(gate).start();
                gate) {
            int backlog = fill(pool, anyKey(pool), gate);
            long start = System.nanoTime();
            pool.requestShutdown(Duration.ofMillis(100));
            pool.close();
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isBetween(Duration.ofMillis(100), PATIENCE);

            gate.open();
            assertCounts(pool.shutdown(PATIENCE), 0, 0, backlog);
        }
    }

    @Test
    void errorsDuringTheDrainAreRestartedAndLeaveItClean() {
        var failing = new Gate(frame -> {
            recorder.onFrame(frame);
            long id = Payloads.idOf(frame);
            if (id == 1) {
                throw new IOException();
            }
            if (id % 3 == 0) {
                throw new AssertionError("fatal");
            }
        });
        var events = new CopyOnWriteArrayList<PoolEvent>();
        try (WorkerPool pool = threading
                        .quiet(failing)
                        .name("dying")
                        .errorPolicy(ErrorPolicy.RESTART)
                        .listener(threading.withoutRescues(events::add))
                        .start();
                failing) {
            submitIds(pool, anyKey(pool), 10);
            var close = Background.run("close", pool::close);
            awaitClosed(pool);
            failing.open();
            close.join();

            assertThat(threadsOf("dying")).isEmpty();
            assertThat(pool.shutdown(PATIENCE).isClean()).isTrue();
            assertCounts(pool.shutdown(PATIENCE), 5, 5, 0);
            Ids.assertInOrder(recorder.ids(), 10);
            assertThat(events).extracting(PoolEvent::kind).hasSize(4).containsOnly(PoolEvent.Kind.RESTART);
        }
    }

    @Test
    void anErrorDuringAnUnsupervisedDrainFailsTheShardWithoutWaitingForTheDeadline() {
        var fatal = new AssertionError("fatal");
        var dying = new Gate(frame -> {
            throw fatal;
        });
        try (WorkerPool pool = threading
                        .quiet(dying)
                        .errorPolicy(ErrorPolicy.RESTART)
                        .supervised(false)
                        .start();
                dying) {
            submitIds(pool, anyKey(pool), 5);
            pool.requestShutdown(PATIENCE);
            dying.open();
            ShutdownReport report = pool.shutdown(PATIENCE);

            assertCounts(report, 0, 1, 4);
            assertThat(report.duration()).isLessThan(PATIENCE);
            assertThat(report.shards().get(0).failure().orElseThrow()).cause().isSameAs(fatal);
        }
    }

    @Test
    void aNegativeDeadlineIsRefusedAndAnEndlessOneWorks() {
        try (WorkerPool pool = threading.quiet(gate).start();
                gate) {
            Duration negative = Duration.ofNanos(-1);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> pool.shutdown(negative))
                    .withMessageContaining("timeout");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> pool.halt(negative))
                    .withMessageContaining("timeout");
            submitIds(pool, anyKey(pool), 5);

            var endless = Background.call("endless", () -> pool.shutdown(Duration.ofSeconds(Long.MAX_VALUE)))
                    .awaitParked();
            gate.open();
            assertCounts(endless.join(), 5, 0, 0);
        }
    }
}
