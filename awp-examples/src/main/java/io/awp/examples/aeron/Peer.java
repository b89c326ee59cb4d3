package io.awp.examples.aeron;

import io.aeron.Publication;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The publisher's account of one subscriber: what was sent to it, and what it has confirmed. */
final class Peer {
    private static final Duration START_TIMEOUT = Duration.ofSeconds(60);

    private final int number;
    private final BooleanSupplier running;
    private final Duration timeout;
    private final long[] sent = new long[Feed.KEYS];
    private @Nullable Publication stream;
    private @Nullable Status status;
    private long heardNanos = System.nanoTime();
    private boolean lost;
    private long unsent;
    private long backPressured;

    Peer(int number, BooleanSupplier running, Duration timeout) {
        this.running = running;
        this.number = number;
        this.timeout = timeout;
    }

    void onStatus(Status latest, Transport transport) {
        if (lost) {
            return;
        }
        if (stream == null) {
            stream = transport.connect(latest.port());
        }
        status = latest;
        heardNanos = System.nanoTime();
    }

    /** Gives the subscriber up for good if it failed to start, or has fallen silent since. */
    void checkSilence() {
        long silence = System.nanoTime() - heardNanos;
        if (status == null) {
            lost |= silence > START_TIMEOUT.toNanos() || !running.getAsBoolean();
        } else {
            lost |= !status.finished() && silence > timeout.toNanos();
        }
    }

    boolean isAwaited() {
        return !lost && (status == null || !status.finished());
    }

    /** Offers a frame once, and returns whether Aeron took it. */
    boolean offer(DirectBuffer frame) {
        long result = stream == null ? Publication.NOT_CONNECTED : stream.offer(frame);
        if (result == Publication.CLOSED || result == Publication.MAX_POSITION_EXCEEDED) {
            throw new IllegalStateException("stream to subscriber " + number + ": " + Publication.errorString(result));
        }
        if (result == Publication.BACK_PRESSURED) {
            backPressured++;
        }
        return result > 0;
    }

    void count(int key, boolean wasSent) {
        if (wasSent) {
            sent[key]++;
        } else {
            unsent++;
        }
    }

    /** Prints the account, and returns whether every frame was handled once and in order. */
    boolean report(PrintWriter out) {
        long total = Arrays.stream(sent).sum();
        Status last = status;
        if (lost || last == null) {
            long confirmed = last == null ? 0 : last.handled();
            out.printf(
                    Locale.ROOT,
                    "subscriber %d: LOST %s; %d sent, %d confirmed, %d unconfirmed, %d never sent%n",
                    number,
                    last == null ? "at start" : "after " + timeout.toSeconds() + " s of silence",
                    total,
                    confirmed,
                    total - confirmed,
                    unsent);
            return false;
        }
        long miscounted = IntStream.range(0, Feed.KEYS)
                .filter(key -> last.perKey().get(key) != sent[key])
                .count();
        out.printf(
                Locale.ROOT,
                "subscriber %d: %d sent, %d confirmed, %d out of order, %d keys miscounted%n"
                        + "  frames per shard %s; ring full %d times; %d offers back-pressured%n",
                number,
                total,
                last.handled(),
                last.outOfOrder(),
                miscounted,
                last.perShard(),
                last.fullRings(),
                backPressured);
        return miscounted == 0 && last.outOfOrder() == 0;
    }
}
