package io.awp.examples.aeron;

import io.aeron.Aeron;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.agrona.concurrent.SleepingMillisIdleStrategy;

/** One process's embedded media driver and its inbox, on loopback UDP. It is set up to be small rather than fast. */
final class Transport implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final int STREAM = 1;
    private static final int TERM_BYTES = 64 * 1024;

    /** Aeron refuses to publish a message of over an eighth of a term. */
    static final int MAX_MESSAGE_BYTES = TERM_BYTES / 8;

    private final MediaDriver driver;
    private final Aeron aeron;
    private final Subscription inbox;

    Transport(Path directory) {
        driver = MediaDriver.launch(new MediaDriver.Context()
                .aeronDirectoryName(directory.toString())
                .dirDeleteOnShutdown(true)
                .threadingMode(ThreadingMode.SHARED)
                .sharedIdleStrategy(new SleepingMillisIdleStrategy(1))
                .counterValuesBufferLength(1024 * 1024)
                .publicationTermBufferLength(TERM_BYTES));
        Aeron client = null;
        try {
            client = Aeron.connect(new Aeron.Context().aeronDirectoryName(directory.toString()));
            inbox = client.addSubscription("aeron:udp?endpoint=" + HOST + ":0", STREAM);
        } catch (RuntimeException e) {
            CloseHelper.quietCloseAll(client, driver);
            throw e;
        }
        aeron = client;
    }

    Subscription inbox() {
        return inbox;
    }

    /** Returns the free port that the system chose for the inbox. */
    int port() {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        String endpoint;
        while ((endpoint = inbox.resolvedEndpoint()) == null) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("no UDP port could be bound on " + HOST);
            }
            idle();
        }
        return Integer.parseInt(endpoint.substring(endpoint.lastIndexOf(':') + 1));
    }

    /** Opens a stream to another process's inbox. Without an interface, the sending socket would listen on all. */
    Publication connect(int port) {
        return aeron.addExclusivePublication("aeron:udp?endpoint=" + HOST + ":" + port + "|interface=" + HOST, STREAM);
    }

    /** Gives up the core for a moment, in a loop that found nothing to do. */
    static void idle() {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }

    @Override
    public void close() {
        CloseHelper.closeAll(aeron, driver);
    }
}
