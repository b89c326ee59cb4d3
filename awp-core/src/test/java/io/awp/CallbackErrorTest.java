package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Shutdowns.unprocessedIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.PoolEvent.Kind;
import io.awp.RejectedException.Reason;
import io.awp.testing.EventLog;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.agrona.concurrent.Agent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A throw from any hook is an event, and fails the shard under the strict policy alone. */
class CallbackErrorTest {
    private final RuntimeException diskFull = new IllegalStateException("disk full");
    private final EventLog events = new EventLog();
    private final Recorder recorder = new Recorder();
    private final AtomicBoolean thrown = new AtomicBoolean();

    enum Hook {
        START,
        BATCH_END,
        TICK,
        KEY_RETIRED,
        STOP,
        AGENT_START,
        AGENT_WORK,
        AGENT_CLOSE
    }

    /** A handler and agent that throws once, from one hook. */
    private final class Faulty implements FrameHandler, Agent {
        private final Hook faulty;

        Faulty(Hook faulty) {
            this.faulty = faulty;
        }

        private void reach(Hook hook) {
            if (hook == faulty && !thrown.getAndSet(true)) {
                throw diskFull;
            }
        }

        @Override
        public void onFrame(Frame frame) {
            recorder.onFrame(frame);
        }

        @Override
        public void onStart(WorkerContext worker) {
            reach(Hook.START);
        }

        @Override
        public void onStart() {
            reach(Hook.AGENT_START);
        }

        @Override
        public void onBatchEnd() {
            reach(Hook.BATCH_END);
        }

        @Override
        public void onTick(long nowNanos) {
            reach(Hook.TICK);
        }

        @Override
        public void onKeyRetired(Key key) {
            reach(Hook.KEY_RETIRED);
        }

        @Override
        public void onStop(WorkerContext worker) {
            reach(Hook.STOP);
        }

        @Override
        public int doWork() {
            reach(Hook.AGENT_WORK);
            return 0;
        }

        @Override
        public void onClose() {
            reach(Hook.AGENT_CLOSE);
        }

        @Override
        public String roleName() {
            return "faulty";
        }
    }

    private WorkerPool provoke(Hook hook, ErrorPolicy policy) {
        var faulty = new Faulty(hook);
        WorkerPool pool = quiet(faulty)
                .agentFactory(worker -> faulty)
                .tickInterval(Duration.ofMillis(1))
                .errorPolicy(policy)
                .listener(events)
                .start();
        switch (hook) {
            case BATCH_END -> pool.submit(anyKey(pool), Payloads.of(0));
            case KEY_RETIRED -> pool.retire(anyKey(pool));
            case STOP, AGENT_CLOSE -> pool.requestShutdown(PATIENCE);
            default -> {}
        }
        PoolEvent event = events.await(Kind.CALLBACK_ERROR);
        assertThat(event.cause()).containsSame(diskFull);
        assertThat(event.worker()).hasValue(0);
        assertThat(event.call()).isPresent();
        return pool;
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"START", "AGENT_START"})
    void underFailShardAThrowIsAnEventAndTheShardGoesOn(Hook hook) {
        WorkerPool pool = provoke(hook, ErrorPolicy.FAIL_SHARD);
        if (hook != Hook.STOP && hook != Hook.AGENT_CLOSE) {
            pool.submit(anyKey(pool), Payloads.of(7));
            assertThat(pool.awaitHandled(PATIENCE)).isTrue();
            assertThat(recorder.ids()).endsWith(7L);
        }

        assertThat(pool.shutdown(PATIENCE).shards().get(0).failure()).isEmpty();
        assertThat(events.kinds()).containsExactly(Kind.CALLBACK_ERROR);
        assertThat(pool.metrics().callbackErrors()).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"START", "AGENT_START"})
    void underTheStrictPolicyAThrowFailsTheShard(Hook hook) {
        WorkerPool pool = provoke(hook, ErrorPolicy.FAIL_SHARD_STRICT);

        assertThat(pool.shutdown(PATIENCE).shards().get(0).failure()).containsSame(diskFull);
        assertThat(events.kinds()).containsExactly(Kind.CALLBACK_ERROR, Kind.SHARD_FAILURE);
    }

    @ParameterizedTest
    @EnumSource(names = {"START", "AGENT_START"})
    void aThrowFromAStartHookFailsTheStart(Hook hook) {
        assertThatThrownBy(() -> provoke(hook, ErrorPolicy.CONTINUE))
                .hasMessageContaining("could not start")
                .cause()
                .isSameAs(diskFull);
    }

    @Test
    void underTheStrictPolicyNoFrameFollowsAFailedFlush() {
        var flush = new Snag(recorder);
        FrameHandler handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) {
                recorder.onFrame(frame);
            }

            @Override
            public void onBatchEnd() {
                flush.hold();
                throw diskFull;
            }
        };
        WorkerPool pool = quiet(handler)
                .errorPolicy(ErrorPolicy.FAIL_SHARD_STRICT)
                .listener(events)
                .start();
        try (flush) {
            pool.submit(anyKey(pool), Payloads.of(0));
            flush.awaitHeld(1);
            pool.submit(anyKey(pool), Payloads.of(1));
        }
        events.await(Kind.SHARD_FAILURE);

        assertRejected(Reason.SHARD_FAILED, () -> pool.submit(anyKey(pool), Payloads.of(2)));
        ShutdownReport report = pool.shutdown(PATIENCE);
        assertThat(report.isClean()).isFalse();
        assertThat(unprocessedIds(report)).containsExactly(1L);
    }

    @Test
    void aThrowFromTheErrorHandlerIsAnEvent() {
        FrameHandler failing = frame -> {
            throw new IllegalArgumentException("bad frame");
        };
        try (WorkerPool pool = quiet(failing)
                .errorHandler((frame, error) -> {
                    throw diskFull;
                })
                .listener(events)
                .start()) {
            submitIds(pool, anyKey(pool), 1);
            assertThat(events.await(Kind.CALLBACK_ERROR).cause()).containsSame(diskFull);
        }
    }
}
