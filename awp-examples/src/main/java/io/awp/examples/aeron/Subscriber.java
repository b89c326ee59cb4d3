package io.awp.examples.aeron;

import io.aeron.Publication;
import io.aeron.logbuffer.ControlledFragmentHandler;
import io.aeron.logbuffer.Header;
import io.awp.Frame;
import io.awp.Key;
import io.awp.PoolMetrics;
import io.awp.ShardMetrics;
import io.awp.WorkerPool;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;

/** A subscriber process: it moves frames from Aeron into a pool, whose handler checks each key's order. */
final class Subscriber implements ControlledFragmentHandler, AutoCloseable {
    static final int WORKERS = 2;
    private static final long STATUS_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long WORK_NANOS = TimeUnit.MICROSECONDS.toNanos(50);

    private final AtomicLongArray handled = new AtomicLongArray(Feed.KEYS);
    private final AtomicLong outOfOrder = new AtomicLong();
    private final Key[] keys = new Key[Feed.KEYS];
    private final WorkerPool pool;
    private boolean finished;

    Subscriber() {
        pool = WorkerPool.builder()
                .workers(WORKERS)
                .ringBytes(4 * Transport.MAX_MESSAGE_BYTES) // A payload may take a quarter of its ring.
                .handler(this::handle)
                .start();
        Arrays.setAll(keys, key -> pool.key(Feed.NAME, Feed.symbol(key)));
    }

    /** Takes its own number, a directory for its driver, and the publisher's port and process id. */
    public static void main(String[] args) {
        int number = Integer.parseInt(args[0]);
        ProcessHandle publisher = ProcessHandle.of(Long.parseLong(args[3])).orElseThrow();
        try (Transport transport = new Transport(Path.of(args[1]));
                Subscriber subscriber = new Subscriber()) {
            Publication statuses = transport.connect(Integer.parseInt(args[2]));
            int port = transport.port();
            Inbox inbox = new Inbox(transport.inbox());
            while (publisher.isAlive()) {
                statuses.offer(subscriber.status(number, port).encode()); // If refused, the next one makes up for it.
                long nextStatus = System.nanoTime() + STATUS_INTERVAL_NANOS;
                while (System.nanoTime() - nextStatus < 0) {
                    if (inbox.poll(subscriber) == 0) {
                        Transport.idle();
                    }
                }
            }
        }
    }

    /**
     * A frame that finds its ring full stays in Aeron's buffer, to be polled again. The stream's window then stops
     * moving, and the publisher's offers are refused. A blocking submit would do that too, but stop the heartbeat.
     *
     * <p>A pool that refuses for good throws. The {@link Inbox} then keeps the message too, and the process ends with the
     * cause, so that the publisher reports the subscriber as lost.
     */
    @Override
    public Action onFragment(DirectBuffer buffer, int offset, int length, Header header) {
        int key = buffer.getInt(offset + Feed.KEY_OFFSET, ByteOrder.LITTLE_ENDIAN);
        if (key == Feed.END) {
            pool.close();
            finished = true;
            return Action.BREAK;
        }
        return pool.trySubmit(keys[key], buffer, offset, length) ? Action.CONTINUE : Action.ABORT;
    }

    private void handle(Frame frame) {
        LockSupport.parkNanos(WORK_NANOS); // Stands for work that is slower than the feed, so that the rings fill.
        if (frame.getInt(Feed.SEQUENCE_OFFSET) != handled.getAndIncrement(frame.getInt(Feed.KEY_OFFSET))) {
            outOfOrder.incrementAndGet();
        }
    }

    Status status(int number, int port) {
        PoolMetrics metrics = pool.metrics();
        return new Status(
                number,
                port,
                finished,
                outOfOrder.get(),
                metrics.fullRejections(),
                metrics.shards().stream().map(ShardMetrics::submitted).toList(),
                IntStream.range(0, Feed.KEYS).mapToObj(handled::get).toList());
    }

    @Override
    public void close() {
        pool.close();
    }
}
