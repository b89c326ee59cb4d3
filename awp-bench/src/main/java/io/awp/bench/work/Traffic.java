package io.awp.bench.work;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** The keys and payloads of successive frames and, for an open loop, the gaps between them. All of them repeat. */
public final class Traffic implements Serializable {
    /** The number of frames in a unit. It is a constant, so that each contender's loop over them is unrolled. */
    public static final int UNIT_FRAMES = 8;

    /** The number of frames in a batch, which may be for any keys. */
    public static final int BATCH_FRAMES = 256;

    private static final long serialVersionUID = 1L;

    /** Long enough that a branch predictor cannot learn the order of the keys. */
    private static final int ORDER_LENGTH = 1 << 15;

    private final Labels[] keys;
    private final int[] order;
    private final int words;
    private final byte[][] messages;
    private final long[] stamps;
    private final long[] gapNanos;
    private final Delivery delivery;

    private enum Delivery {
        EACH,
        UNITS,
        BATCHES,
        LATEST
    }

    private Traffic(Labels[] keys, int[] order, int words, byte[][] messages, long[] stamps, long[] gapNanos) {
        this(keys, order, words, messages, stamps, gapNanos, Delivery.EACH);
    }

    private Traffic(
            Labels[] keys,
            int[] order,
            int words,
            byte[][] messages,
            long[] stamps,
            long[] gapNanos,
            Delivery delivery) {
        this.delivery = delivery;
        this.keys = keys;
        this.order = order;
        this.words = words;
        this.messages = messages;
        this.stamps = stamps;
        this.gapNanos = gapNanos;
    }

    /** Frames of one size under one key, sent as fast as they are taken. */
    public static Traffic of(int bytes) {
        return of(bytes, 1, Workload.FEED);
    }

    /** Frames of one size, in random order over some keys, which are dealt to the feeds in turn. */
    public static Traffic of(int bytes, int keys, String... feeds) {
        Labels[] labels = IntStream.range(0, keys)
                .mapToObj(key -> new Labels(feeds[key % feeds.length], Workload.symbol(key)))
                .toArray(Labels[]::new);
        int[] order = new Random(1).ints(keys == 1 ? 1 : ORDER_LENGTH, 0, keys).toArray();
        return new Traffic(labels, order, bytes / Long.BYTES, new byte[0][], new long[0], new long[0]);
    }

    /** Seeded {@link Orders} for some symbols, each as the stamp of a 32-byte frame. They are for one producer. */
    public static Traffic ofOrders(int symbols, int count) {
        long[] orders = Orders.generate(symbols, count);
        int[] order = Arrays.stream(orders).mapToInt(Orders::symbol).toArray();
        return new Traffic(of(32, symbols, "orders").keys, order, 4, new byte[0][], orders, new long[0]);
    }

    /** Message {@code i} goes under key {@code order[i]}, and has at least 8 bytes. */
    static Traffic recorded(List<Labels> keys, int[] order, List<byte[]> messages) {
        return new Traffic(
                keys.toArray(Labels[]::new), order, 0, messages.toArray(byte[][]::new), new long[0], new long[0]);
    }

    public Traffic atRate(int perSecond) {
        return withGaps(new long[] {TimeUnit.SECONDS.toNanos(1) / perSecond});
    }

    /** Sends generated frames in bursts of random lengths. A burst's frames are all due at once, and the rate is their mean. */
    public Traffic inBursts(int shortest, int longest, int perSecond) {
        int[] bursts = new Random(1)
                .ints(ORDER_LENGTH / longest, shortest, longest + 1)
                .toArray();
        long[] gaps = new long[Arrays.stream(bursts).sum()];
        int end = 0;
        for (int burst : bursts) {
            end += burst;
            gaps[end % gaps.length] = TimeUnit.SECONDS.toNanos(burst) / perSecond;
        }
        int[] repeated = IntStream.range(0, gaps.length)
                .map(i -> order[i % order.length])
                .toArray();
        return new Traffic(keys, repeated, words, messages, stamps, gaps);
    }

    /** Makes an open loop of a closed one. Each recorded message gains a leading word, for the time it is due. */
    Traffic withGaps(long[] gaps) {
        byte[][] stamped = new byte[messages.length][];
        for (int i = 0; i < stamped.length; i++) {
            stamped[i] = new byte[Long.BYTES + messages[i].length];
            System.arraycopy(messages[i], 0, stamped[i], Long.BYTES, messages[i].length);
        }
        return new Traffic(keys, order, words, stamped, stamps, gaps);
    }

    /** Sends a closed loop's generated frames in units of {@link #UNIT_FRAMES}, each under one key. */
    public Traffic inUnits() {
        return new Traffic(keys, order, words, messages, stamps, gapNanos, Delivery.UNITS);
    }

    /** Sends a closed loop's generated frames or recorded messages in batches of {@link #BATCH_FRAMES}. */
    public Traffic inBatches() {
        return new Traffic(keys, order, words, messages, stamps, gapNanos, Delivery.BATCHES);
    }

    /** Asks only for each key's last frame. It is for a closed loop of generated frames, one producer and one worker. */
    public Traffic latestOnly() {
        return new Traffic(keys, order, words, messages, stamps, gapNanos, Delivery.LATEST);
    }

    public boolean isInUnits() {
        return delivery == Delivery.UNITS;
    }

    public boolean isInBatches() {
        return delivery == Delivery.BATCHES;
    }

    public boolean isLatestOnly() {
        return delivery == Delivery.LATEST;
    }

    public boolean isPaced() {
        return gapNanos.length > 0;
    }

    public boolean isRecorded() {
        return messages.length > 0;
    }

    public boolean isOrders() {
        return stamps.length > 0;
    }

    /** Each frame's packed order, or nothing for other traffic. */
    public long[] orders() {
        return stamps;
    }

    public List<Labels> keys() {
        return List.of(keys);
    }

    public List<String> feeds() {
        return Arrays.stream(keys).map(Labels::feed).distinct().toList();
    }

    /** The key of each frame that a producer sends. With a feed for each producer, each keeps to its own. */
    public int[] order(int producer, int producers) {
        List<String> feeds = feeds();
        return isRecorded() || feeds.size() != producers
                ? order
                : Arrays.stream(order)
                        .filter(key -> keys[key].feed().equals(feeds.get(producer)))
                        .toArray();
    }

    /** The size of a generated frame, or 0 for recorded traffic. */
    public int words() {
        return words;
    }

    public byte[][] messages() {
        return messages;
    }

    /** Each recorded message's checksum, before it is stamped. */
    public long[] checksums() {
        return Arrays.stream(messages)
                .mapToLong(message -> Words.sum(message, message.length) - (isPaced() ? Words.get(message, 0) : 0))
                .toArray();
    }

    public long[] gapNanos() {
        return gapNanos;
    }

    public double meanBytes() {
        return Arrays.stream(messages)
                .mapToInt(message -> message.length)
                .average()
                .orElse(words * Long.BYTES);
    }

    public int maxBytes() {
        return Arrays.stream(messages).mapToInt(message -> message.length).max().orElse(words * Long.BYTES);
    }
}
