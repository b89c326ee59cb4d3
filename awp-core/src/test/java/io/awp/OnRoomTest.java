package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.LARGEST;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Stalls.watched;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The callback for event loops that found a ring full. */
class OnRoomTest {
    private final Recorder recorder = new Recorder();
    private final Gate gate = new Gate(recorder);
    private final AtomicInteger calls = new AtomicInteger();

    private void watch(WorkerPool pool) {
        pool.onRoom(anyKey(pool), LARGEST, calls::incrementAndGet);
    }

    private void awaitCall() {
        Await.until("the callback runs", () -> calls.get() > 0);
    }

    @Test
    void withRoomItRunsBeforeTheCallReturns() {
        try (WorkerPool pool = tiny(recorder).start()) {
            watch(pool);
            assertThat(calls).hasValue(1);
            assertThatIllegalArgumentException().isThrownBy(() -> pool.onRoom(anyKey(pool), LARGEST + 1, () -> {}));
        }
    }

    @Test
    void itRunsOnceThePayloadFitsAndNeverAgain() {
        try (WorkerPool pool = tiny(gate).start();
                gate) {
            fill(pool, anyKey(pool), gate);
            watch(pool);
            gate.allow(2);
            gate.awaitArrivals(3);
            assertThat(calls).hasValue(0);
            gate.open();
            awaitCall();
            submitIds(pool, anyKey(pool), 200);
        }
        assertThat(calls).hasValue(1);
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void noCallbackIsLostInARaceWithTheWorker(RingMode mode) throws InterruptedException {
        var room = new Semaphore(0);
        try (WorkerPool pool = tiny(recorder).ringMode(mode).start()) {
            Key key = anyKey(pool);
            for (int id = 0; id < 3_000; id++) {
                byte[] payload = Payloads.of(id, LARGEST - id % 300);
                while (!pool.trySubmit(key, payload)) {
                    pool.onRoom(key, payload.length, room::release);
                    assertThat(room.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS))
                            .isTrue();
                }
            }
        }
        assertThat(room.availablePermits()).isZero();
        Ids.assertInOrder(recorder.ids(), 3_000);
    }

    @Test
    void aCloseCallsBack() {
        try (WorkerPool pool = tiny(gate).start();
                gate) {
            fill(pool, anyKey(pool), gate);
            watch(pool);
            pool.requestShutdown(PATIENCE);
            awaitCall();
            watch(pool);
            assertThat(calls).hasValue(2);
        }
    }

    @Test
    void aFailureCallsBack() {
        var failing = new Gate(frame -> {
            throw new IOException("frame");
        });
        try (WorkerPool pool =
                        quiet(failing).errorPolicy(ErrorPolicy.FAIL_SHARD).start();
                failing) {
            fill(pool, anyKey(pool), failing);
            watch(pool);
            failing.open();
            awaitCall();
            assertThat(pool.shutdown(PATIENCE).shards().get(0).failure()).containsInstanceOf(IOException.class);
        }
    }

    @Test
    void aQuarantinedShardHasNoRoomUntilItRecovers() {
        var events = new EventLog();
        try (WorkerPool pool = watched(gate, events)
                        .stallPolicy(StallPolicy.QUARANTINE)
                        .start();
                gate) {
            submitIds(pool, anyKey(pool), 1);
            events.await(Kind.QUARANTINE);
            watch(pool);
            assertThat(calls).hasValue(0);
            gate.open();
            awaitCall();
        }
    }
}
