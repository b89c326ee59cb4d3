package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Agrona's views can be pointed elsewhere by whoever holds them, and that harms nothing of the pool's. */
class RewrappedViewTest {
    private static final int FRAMES = 100;

    private final Recorder recorder = new Recorder();

    @ParameterizedTest
    @ValueSource(ints = {0, 4, 4096})
    void aClaimWhoseViewWasPointedAtAnArrayCommitsAndAborts(int arrayLength) {
        byte[] array = new byte[arrayLength];
        try (WorkerPool pool = tiny(recorder).start();
                Producer producer = pool.newProducer()) {
            for (int id = 0; id < FRAMES; id++) {
                try (Claim aborted = producer.claim(anyKey(pool), 8)) {
                    aborted.asDirectBuffer().wrap(array);
                }
                Claim claim = producer.claim(anyKey(pool), Payloads.lengthFor(id));
                MutableDirectBuffer view = claim.asDirectBuffer();
                view.putBytes(0, Payloads.of(id));
                view.wrap(array);
                claim.commit();
            }
        }
        Ids.assertInOrder(recorder.ids(), FRAMES);
        assertThat(array).isEqualTo(new byte[arrayLength]);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4, 4096})
    void aFrameWhoseViewWasPointedAtAnArrayEndsAndTheNextHasItsOwnBytes(int arrayLength) {
        var failures = new Failures();
        var events = new EventLog();
        FrameHandler handler = frame -> {
            DirectBuffer view = frame.asDirectBuffer();
            assertThat(view.capacity()).isEqualTo(frame.length());
            assertThat(view.getLong(0, ByteOrder.LITTLE_ENDIAN)).isEqualTo(frame.sequence());
            view.wrap(new byte[arrayLength]);
            recorder.onFrame(frame);
        };
        try (WorkerPool pool =
                tiny(handler).errorHandler(failures).listener(events).start()) {
            submitIds(pool, anyKey(pool), FRAMES);
        }
        failures.assertNone();
        assertThat(events.kinds()).isEmpty();
        Ids.assertInOrder(recorder.ids(), FRAMES);
    }
}
