package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.threadsOf;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.quiet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Ids;
import io.awp.testing.Recorder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A lambda is a method of the class that it is written in, so no worker can run it until that class is initialized. */
class StaticPoolTest {
    private static final Recorder RECORDER = new Recorder();

    private static final class WithHandler {
        static final WorkerPool POOL = tiny(frame -> RECORDER.onFrame(frame)).start();
    }

    private static final class WithFactory {
        static final WorkerPool POOL = quiet(frame -> {})
                .name("static-factory")
                .handlerFactory(worker -> frame -> {})
                .start();
    }

    @Test
    void aPoolWithAHandlerLambdaStarts() {
        try (WorkerPool pool = Background.call("user", () -> WithHandler.POOL).join()) {
            submitIds(pool, anyKey(pool), 10);
        }
        Ids.assertInOrder(RECORDER.ids(), 10);
    }

    @Test
    @Tag("large")
    void aPoolWithAFactoryLambdaFailsNamesTheClassAndLeavesNoThread() {
        Throwable thrown = Background.call("user", () -> catchThrowable(() -> WithFactory.POOL.close()))
                .join();

        assertThat(thrown)
                .isInstanceOf(ExceptionInInitializerError.class)
                .cause()
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll(WithFactory.class.getName(), "static initializer");
        Await.until("its threads end", () -> threadsOf("static-factory-").isEmpty());
    }
}
