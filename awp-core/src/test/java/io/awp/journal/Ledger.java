package io.awp.journal;

import io.awp.Frame;
import io.awp.Key;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.MessageType;
import io.awp.Stateful;
import io.awp.WorkerPool;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/**
 * A stateful service whose right state, after any number of its seeded operations, a plain model can work out. Accounts get
 * ordered frames and set timers, quotes are conflated, orders are retired, and frames hop through a random graph with cycles.
 */
final class Ledger implements KeyHandler, Stateful {
    private record Hop(long value, int hopsLeft, int from, long number) {}

    private static final MessageType<Hop> HOP = MessageType.of(1, Hop.class);
    private static final int NODES = 7;
    private static final int OUTSIDE = -1;
    static final Map<String, Ledger> LIVE = new ConcurrentHashMap<>();

    private final KeyContext context;
    private final String feed;

    /** What the model works out too. */
    private long digest;

    private long count;
    private long faults;
    private long id;
    private long lastTime;
    private long lastSequence = -1;
    private long deadline;

    // A node numbers what it sends to each other node, so that each can tell a loss, a repeat or a swap.
    private final long[] sent = new long[NODES];
    private final long[] received = new long[NODES];

    Ledger(KeyContext context) {
        this.context = context;
        this.feed = context.key().feed();
        this.id = context.key().id();
        LIVE.put(context.key().toString(), this);
    }

    private static long valueOf(long seed, long operation) {
        return new SplittableRandom(seed * 1_000_003 + operation).nextLong() >>> 1;
    }

    private static String feedOf(long value) {
        return List.of("account", "account", "account", "node", "quote", "quote", "order", "order")
                .get((int) (value % 8));
    }

    private static String symbolOf(long value) {
        return Long.toString(value / 8 % (feedOf(value).equals("node") ? NODES : 20));
    }

    private static boolean retires(long value) {
        return feedOf(value).equals("order") && value / 1024 % 16 == 0;
    }

    static void perform(WorkerPool pool, long seed, long operation) {
        long value = valueOf(seed, operation);
        Key key = retires(value) ? pool.findKey("order", symbolOf(value)) : pool.key(feedOf(value), symbolOf(value));
        if (!retires(value)) {
            pool.submit(key, HOP, new Hop(value, 3, OUTSIDE, operation));
        } else if (key != null) {
            pool.retire(key);
        }
    }

    @Override
    public void onFrame(Frame frame) {
        Hop hop = frame.as(HOP);
        long now = context.nanoTime();
        check(now >= lastTime && frame.key().id() == id && frame.sequence() > lastSequence);
        lastTime = now;
        lastSequence = frame.sequence();
        count = feed.equals("quote") ? 1 : count + 1;
        switch (feed) {
            case "quote" -> {
                check(hop.number() + 1 > digest);
                digest = hop.number() + 1;
            }
            case "node" -> pass(hop);
            default -> digest = digest * 31 + hop.value();
        }
        if (feed.equals("account") && deadline == 0) {
            deadline = now + 2_000_000;
            context.schedule(5, deadline);
        }
    }

    private void pass(Hop hop) {
        digest += hop.value();
        check(hop.from() == OUTSIDE || hop.number() == received[hop.from()]++);
        for (long next : successors(hop.value(), hop.hopsLeft())) {
            int node = (int) (next % NODES);
            emit(
                    node,
                    new Hop(
                            next,
                            hop.hopsLeft() - 1,
                            Integer.parseInt(context.key().symbol()),
                            sent[node]++));
        }
    }

    private void emit(int node, Hop hop) {
        context.worker().emit(context.worker().pool().key("node", Integer.toString(node)), HOP, hop);
    }

    private static long[] successors(long value, int hopsLeft) {
        return LongStream.range(0, hopsLeft == 0 ? 0 : value / 64 % 3)
                .map(branch -> valueOf(value, branch))
                .toArray();
    }

    @Override
    public void onTimer(int timer, long deadlineNanos) {
        check(timer == 5 && deadlineNanos == deadline && context.nanoTime() >= deadline);
        deadline = 0;
    }

    @Override
    public void onRetired() {
        LIVE.remove(context.key().toString(), this);
        emit(0, new Hop(digest, 0, OUTSIDE, 0));
    }

    private void check(boolean holds) {
        faults += holds ? 0 : 1;
    }

    @Override
    public void save(DataOutput out) throws IOException {
        for (long[] values :
                List.of(new long[] {digest, count, faults, id, lastTime, lastSequence, deadline}, sent, received)) {
            for (long value : values) {
                out.writeLong(value);
            }
        }
    }

    @Override
    public void restore(DataInput in) throws IOException {
        digest = in.readLong();
        count = in.readLong();
        faults = in.readLong();
        id = in.readLong();
        lastTime = in.readLong();
        lastSequence = in.readLong();
        deadline = in.readLong();
        for (long[] values : List.of(sent, received)) {
            for (int i = 0; i < values.length; i++) {
                values[i] = in.readLong();
            }
        }
    }

    static boolean hasTimersSet() {
        return LIVE.values().stream().anyMatch(handler -> handler.deadline != 0);
    }

    /** By key: the digest, the count and the faults. */
    static Map<String, List<Long>> state() {
        Map<String, List<Long>> state = new TreeMap<>();
        LIVE.forEach((key, handler) -> state.put(key, List.of(handler.digest, handler.count, handler.faults)));
        return state;
    }

    /** The same state, worked out with no pool. */
    static final class Model {
        final Map<String, List<Long>> state = new TreeMap<>();

        void perform(long seed, long operation) {
            long value = valueOf(seed, operation);
            String key = feedOf(value) + "/" + symbolOf(value);
            List<Long> old = state.getOrDefault(key, List.of(0L, 0L));
            if (retires(value)) {
                if (state.remove(key) != null) {
                    hop(0, old.get(0), 0);
                }
            } else if (feedOf(value).equals("node")) {
                hop(Integer.parseInt(symbolOf(value)), value, 3);
            } else {
                state.put(
                        key,
                        feedOf(value).equals("quote")
                                ? List.of(operation + 1, 1L, 0L)
                                : List.of(old.get(0) * 31 + value, old.get(1) + 1, 0L));
            }
        }

        private void hop(int node, long value, int hopsLeft) {
            List<Long> old = state.getOrDefault("node/" + node, List.of(0L, 0L));
            state.put("node/" + node, List.of(old.get(0) + value, old.get(1) + 1, 0L));
            for (long next : successors(value, hopsLeft)) {
                hop((int) (next % NODES), next, hopsLeft - 1);
            }
        }
    }
}
