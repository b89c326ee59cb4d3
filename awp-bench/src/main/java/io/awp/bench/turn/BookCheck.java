package io.awp.bench.turn;

import io.awp.bench.contenders.Setup;
import io.awp.bench.work.OrderBooks;
import io.awp.bench.work.Traffic;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds a contender's order books against those that one thread builds with no dispatcher. Contenders get through different
 * numbers of orders in a turn, so they cannot be compared with each other directly.
 */
final class BookCheck {
    private final long[] orders;
    private final int symbols;
    private final OrderBooks reference;
    private final List<OrderBooks> shards = new ArrayList<>();
    private long applied;

    BookCheck(Traffic traffic) {
        orders = traffic.orders();
        symbols = traffic.keys().size();
        reference = new OrderBooks(symbols);
    }

    /** Returns the books of one more worker. */
    OrderBooks newShard() {
        OrderBooks shard = new OrderBooks(symbols);
        shards.add(shard);
        return shard;
    }

    /** Throws unless each symbol has one book, as the first {@code count} orders leave it. No order may be in flight. */
    void verify(Setup setup, long count) {
        for (; applied < count; applied++) {
            reference.apply(orders[(int) (applied % orders.length)]);
        }
        for (int symbol = 0; symbol < symbols; symbol++) {
            List<OrderBooks.State> expected = reference.state(symbol).stream().toList();
            List<OrderBooks.State> found = new ArrayList<>();
            for (OrderBooks shard : shards) {
                shard.state(symbol).ifPresent(found::add);
            }
            if (!found.equals(expected)) {
                throw new IllegalStateException("after " + count + " orders, " + setup + " left the book of symbol "
                        + symbol + " as " + found + ", not " + expected);
            }
        }
    }
}
