package io.awp;

import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.threadsOf;
import static io.awp.testing.Shutdowns.quiet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.testing.Background;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.Test;

class ThreadFactoryTest {
    private final Recorder recorder = new Recorder();
    private final List<Thread> made = new CopyOnWriteArrayList<>();

    private Thread newThread(Runnable task) {
        Thread thread = new Thread(task, "mine-" + made.size());
        made.add(thread);
        return thread;
    }

    @Test
    void theFactoryMakesEveryWorkerAndReplacementAndShutdownJoinsThem() {
        FrameHandler diesOnce = frame -> {
            recorder.onFrame(frame);
            if (Payloads.idOf(frame) == 0) {
                throw new AssertionError("fatal");
            }
        };
        try (WorkerPool pool = quiet(diesOnce)
                .errorPolicy(ErrorPolicy.RESTART)
                .workers(2)
                .threadFactory(this::newThread)
                .start()) {
            assertThat(made).hasSize(2);
            submitIds(pool, pool.keyForShard(1), 2);
        }
        assertThat(made)
                .noneMatch(Thread::isAlive)
                .extracting(Thread::getName)
                .containsExactly("mine-0", "mine-1", "mine-2");
        assertThat(recorder.deliveries()).extracting(Recorder.Delivery::thread).isEqualTo(made.subList(1, 3));
    }

    @Test
    void aFactoryThatThrowsFailsTheStart() {
        assertSecondThreadFailsTheStart("no more threads", task -> {
            throw new OutOfMemoryError("no more threads");
        });
    }

    @Test
    void aFactoryThatRefusesFailsTheStart() {
        assertSecondThreadFailsTheStart("thread factory returned null", task -> null);
    }

    @Test
    void aThreadThatEndsWithoutRunningItsTaskFailsTheStart() {
        assertSecondThreadFailsTheStart("\"mine-1\" of the thread factory ended", task -> newThread(() -> {}));
    }

    private void assertSecondThreadFailsTheStart(String message, ThreadFactory second) {
        WorkerPool.Builder builder = quiet(recorder)
                .name("threadless")
                .workers(2)
                .threadFactory(task -> made.isEmpty() ? newThread(task) : second.newThread(task));

        assertThatIllegalStateException()
                .isThrownBy(Background.call("start", builder::start)::join)
                .withMessageContaining(message);
        assertThat(made).isNotEmpty().noneMatch(Thread::isAlive);
        assertThat(threadsOf("threadless")).isEmpty();
    }
}
