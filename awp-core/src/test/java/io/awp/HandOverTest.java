package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Shutdowns.assertCounts;
import static io.awp.testing.Stalls.watched;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.internal.shard.Shard;
import io.awp.testing.Background;
import io.awp.testing.Breakpoint;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A single-producer shard that changes hands across a restart. The heir's write begins before the ring is replaced, and
 * takes the shard only after the worker has left the old ring, where a frame would be accepted and never read. That
 * window is a few instructions wide, so a breakpoint holds the heir in it.
 */
class HandOverTest {
    enum Leaving {
        CLOSE,
        DEATH
    }

    enum Write {
        SUBMIT,
        CLAIM
    }

    @ParameterizedTest
    @CsvSource({"SPSC, CLOSE, SUBMIT", "SPSC, DEATH, CLAIM", "SPMC, CLOSE, CLAIM", "SPMC, DEATH, SUBMIT"})
    void aWriteThatBeganBeforeTheRestartIsHandled(RingMode mode, Leaving leaving, Write write) throws Exception {
        Breakpoint.debuggable(Scenario.class).run(mode.name(), leaving.name(), write.name());
    }

    static final class Scenario {
        private final Recorder recorder = new Recorder();
        private final EventLog events = new EventLog();
        private final Snag snag = new Snag(recorder, 0);
        private final WorkerPool pool;

        private Scenario(RingMode mode) {
            pool = watched(snag, events)
                    .ringMode(mode)
                    .errorHandler(new Failures())
                    .start();
        }

        public static void main(String[] args) throws Exception {
            new Scenario(RingMode.valueOf(args[0])).run(Leaving.valueOf(args[1]), Write.valueOf(args[2]));
        }

        private void run(Leaving leaving, Write write) throws Exception {
            Background<?> heir;
            try (Breakpoint takingOver = Breakpoint.at(Shard.class, "requireProducer")) {
                heir = Background.run("heir", () -> writeAsHeir(write));
                takingOver.awaitHit();
                switch (leaving) {
                    case CLOSE -> ownThroughARestart().close();
                    case DEATH ->
                        Background.call("owner", this::ownThroughARestart).join();
                }
            }
            heir.join();
            snag.release();

            ShutdownReport report = pool.shutdown(PATIENCE);
            assertThat(recorder.ids()).as("frames handled").containsExactly(1L, 2L);
            assertCounts(report, 2, 1, 0);
        }

        /** Frame 0 stalls and keeps the old ring. Frame 1 draws the new worker into the new one. */
        private Producer ownThroughARestart() {
            Producer producer = pool.newProducer();
            commit(producer, 0);
            events.await(Kind.RESTART);
            commit(producer, 1);
            recorder.awaitCount(1);
            return producer;
        }

        private void writeAsHeir(Write write) {
            switch (write) {
                case SUBMIT -> pool.submit(anyKey(pool), Payloads.of(2));
                case CLAIM -> commit(pool.newProducer(), 2);
            }
        }

        private void commit(Producer producer, long id) {
            Payloads.write(producer.claim(anyKey(pool), 64), id).commit();
        }
    }
}
