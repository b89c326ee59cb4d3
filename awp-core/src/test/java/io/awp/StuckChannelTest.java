package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.Pools;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Interrupting a thread in a channel closes the channel, on the thread that interrupts. */
class StuckChannelTest {

    @Test
    void aCloseThatHangsHoldsUpNeitherTheRestartNorTheShutdown() {
        var diskIsBack = new CompletableFuture<Void>();
        WritableByteChannel channel = Channels.newChannel(new OutputStream() {
            @Override
            public void write(int b) {
                diskIsBack.join();
            }

            @Override
            public void close() {
                diskIsBack.join();
            }
        });
        WorkerPool pool = Pools.tiny(frame -> {
                    if (frame.sequence() == 0) {
                        channel.write(frame.asByteBuffer());
                    }
                })
                .stallPolicy(StallPolicy.RESTART)
                .stallThreshold(Duration.ofMillis(200))
                .errorHandler((frame, error) -> {})
                .listener(event -> {})
                .start();
        try {
            Pools.submitIds(pool, Pools.anyKey(pool), 2);
            Await.until("the next frame is handled", () -> pool.metrics().processed() == 1);

            ShutdownReport report = pool.shutdown(Duration.ofMillis(100));

            assertThat(report.errors()).isEqualTo(1);
            assertThat(report.runningCalls()).extracting(RunningCall::activity).contains("abandoned handler");
        } finally {
            diskIsBack.complete(null);
        }
    }
}
