package io.awp;

import static io.awp.testing.Pools.LARGEST;
import static io.awp.testing.Pools.fill;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.testing.Background;
import io.awp.testing.Gate;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.util.BitSet;
import org.junit.jupiter.api.Test;

/** One frame for every shard. */
class SubmitToAllTest {
    private final Recorder recorder = new Recorder();

    @Test
    void shardsWithRoomDoNotWaitForAFullOne() {
        var held = new Recorder();
        var gate = new Gate(held);
        int last;
        try (WorkerPool pool = tiny(gate)
                        .workers(3)
                        .handlerFactory(worker -> worker.shard() == 0 ? gate : recorder)
                        .start();
                gate) {
            last = fill(pool, pool.keyForShard(0), gate);
            var sender = Background.run("sender", () -> pool.submitToAll(Payloads.of(last)))
                    .awaitParked();
            recorder.awaitCount(2);
            gate.open();
            sender.join();
            assertThat(pool.metrics().fullRejections())
                    .as("only the try that found the ring full")
                    .isEqualTo(1);
            assertThat(recorder.deliveries())
                    .extracting(Recorder.Delivery::key)
                    .containsExactlyInAnyOrder(pool.keyForShard(1), pool.keyForShard(2));
        }
        assertThat(recorder.ids()).containsExactly((long) last, (long) last);
        Ids.assertInOrder(held.ids(), last + 1);
    }

    @Test
    void aTryReachesTheShardsBehindOneThatAnotherThreadOwns() {
        try (ThreadlessPool pool =
                tiny(recorder).workers(2).ringMode(RingMode.SPSC).startThreadless()) {
            pool.submit(pool.keyForShard(0), Payloads.of(0));
            var missed = new BitSet();

            assertThatThrownBy(Background.run(
                            "other", () -> pool.trySubmitToAll("marks", "all", Payloads.of(1), 0, missed))::join)
                    .isInstanceOf(IllegalStateException.class);

            assertThat(missed.stream()).containsExactly(0);
        }
        assertThat(recorder.ids()).containsExactlyInAnyOrder(0L, 1L);
    }

    @Test
    void refusalsAreThrownOnceTheOtherShardsHaveTheFrame() {
        try (ThreadlessPool pool = tiny(recorder).workers(3).startThreadless()) {
            assertThatIllegalArgumentException().isThrownBy(() -> pool.submitToAll(new byte[LARGEST + 1]));
            for (int shard = 0; shard < 2; shard++) {
                while (pool.trySubmit(pool.keyForShard(shard), Payloads.of(0, Payloads.SMALL))) {
                    // Fills the ring.
                }
            }
            assertThatThrownBy(() -> pool.submitToAll(Payloads.of(1)))
                    .isInstanceOf(RejectedException.class)
                    .hasMessageContaining("shard 0")
                    .satisfies(refusal -> assertThat(refusal.getSuppressed()).hasSize(1));
            assertThat(pool.metrics().shards().get(2).submitted()).isEqualTo(1);
        }
    }
}
