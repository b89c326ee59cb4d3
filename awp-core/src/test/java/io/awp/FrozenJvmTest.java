package io.awp;

import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Stalls.letPass;
import static io.awp.testing.Stalls.watched;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import io.awp.testing.Snag;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Time in which the whole JVM stands still is nobody's fault. */
@EnabledOnOs({OS.LINUX, OS.MAC})
@Tag("large")
class FrozenJvmTest {
    @Test
    void aCallAndAClaimThatSpanASuspensionAreNotReported() throws Exception {
        assertThat(ForkedJvm.of(SuspendItself.class).run()).isEmpty();
    }

    static final class SuspendItself {
        private static final Duration LIMIT = Duration.ofMillis(600);
        private static final Duration SOME_ROUNDS = Duration.ofMillis(50);

        /** Stops its parent for three limits, once a line arrives. */
        private static final String SCRIPT = "read go && kill -STOP $PPID && { sleep 1.8; kill -CONT $PPID; }";

        public static void main(String[] args) throws Exception {
            Process freezer = new ProcessBuilder("sh", "-c", SCRIPT).start();
            var events = new EventLog();
            var recorder = new Recorder();
            var snag = new Snag(recorder, 0);
            int exitCode;
            try (WorkerPool pool = watched(snag, events)
                            .workers(2)
                            .stallThreshold(LIMIT)
                            .supervisorInterval(Duration.ofMillis(10))
                            .start();
                    snag;
                    Producer producer = pool.newProducer();
                    Claim claim = producer.claim(pool.keyForShard(1), Payloads.SMALL)) {
                submitIds(pool, pool.keyForShard(0), 1);
                snag.awaitHeld(1);
                letPass(SOME_ROUNDS);
                freezer.getOutputStream().write('\n');
                freezer.getOutputStream().flush();
                exitCode = freezer.waitFor();
                letPass(SOME_ROUNDS);
                Payloads.write(claim, 1).commit();
            }
            assertThat(exitCode).as("the exit code of the script").isZero();
            assertThat(events.kinds()).isEmpty();
            assertThat(snag.outcomes()).containsExactly(new Snag.Outcome(0, false, false));
            assertThat(recorder.ids()).containsExactly(1L);
        }
    }
}
