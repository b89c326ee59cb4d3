package io.awp.examples.aeron;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * A subscriber's greeting, heartbeat and result in one. Its counts are totals, so a skipped status does no harm.
 *
 * @param port where the subscriber takes frames
 * @param finished whether the stream has ended and the pool has shut down
 * @param fullRings how often a frame found its ring full
 * @param perShard the frames that each shard accepted
 * @param perKey the frames of each key that the handler has finished
 */
record Status(
        int subscriber,
        int port,
        boolean finished,
        long outOfOrder,
        long fullRings,
        List<Long> perShard,
        List<Long> perKey) {

    static Status decode(DirectBuffer buffer, int offset, int length) {
        byte[] bytes = new byte[length];
        buffer.getBytes(offset, bytes);
        ByteBuffer in = ByteBuffer.wrap(bytes);
        return new Status(
                in.getInt(),
                in.getInt(),
                in.get() != 0,
                in.getLong(),
                in.getLong(),
                longs(in, Subscriber.WORKERS),
                longs(in, Feed.KEYS));
    }

    private static List<Long> longs(ByteBuffer in, int count) {
        return IntStream.range(0, count).mapToObj(i -> in.getLong()).toList();
    }

    DirectBuffer encode() {
        ByteBuffer out = ByteBuffer.allocate(1024); // Under Aeron's MTU, so a status is one fragment.
        out.putInt(subscriber).putInt(port).put((byte) (finished ? 1 : 0));
        out.putLong(outOfOrder).putLong(fullRings);
        perShard.forEach(out::putLong);
        perKey.forEach(out::putLong);
        return new UnsafeBuffer(out.array(), 0, out.position());
    }

    long handled() {
        return perKey.stream().mapToLong(Long::longValue).sum();
    }
}
