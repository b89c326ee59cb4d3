package io.awp.examples.exchange;

import static io.awp.examples.exchange.Messages.FILL;
import static io.awp.examples.exchange.Messages.ORDER;
import static io.awp.examples.exchange.Messages.PLACED;

import io.awp.Frame;
import io.awp.KeyHandler;
import io.awp.Stateful;
import io.awp.WorkerContext;
import io.awp.examples.exchange.Messages.Fill;
import io.awp.examples.exchange.Messages.Order;
import io.awp.examples.exchange.Messages.Placed;
import io.awp.examples.exchange.Messages.Side;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.LongConsumer;

/** The first stage and the last: it checks an account's orders against its limit, and books its fills. */
final class Account implements KeyHandler, Stateful {
    /** The most lots that an account may have on order. */
    static final int LIMIT = 2_000;

    private final WorkerContext worker;
    private final LongConsumer onDone;

    final long[] positions = new long[Stages.SYMBOLS];
    long cash;
    long openLots;
    long lastOrder = -1;
    long placed;
    long refused;

    /** A hash of its orders' ids, in the order in which they came, for the audit. */
    long orderHash;

    Account(WorkerContext worker, LongConsumer onDone) {
        this.worker = worker;
        this.onDone = onDone;
    }

    @Override
    public void onFrame(Frame frame) {
        if (frame.is(ORDER)) {
            check(frame.as(ORDER));
        } else if (frame.is(FILL)) {
            book(frame.as(FILL));
        } else {
            close(frame.as(PLACED));
        }
    }

    private void check(Order order) {
        lastOrder = order.id();
        orderHash = 31 * orderHash + order.id() + 1;
        if (openLots + order.lots() > LIMIT) {
            refused++;
            answer(order.id());
        } else {
            openLots += order.lots();
            worker.emit(Stages.market(worker.pool(), order.symbol()), ORDER, order);
        }
    }

    private void book(Fill fill) {
        long bought = fill.side() == Side.BUY ? fill.lots() : -fill.lots();
        positions[fill.symbol()] += bought;
        cash -= bought * fill.price();
        openLots -= fill.lots();
    }

    private void close(Placed order) {
        placed++;
        openLots -= order.expiredLots();
        answer(order.order());
    }

    /** This is the one effect outside the pool, so a replay leaves it out. */
    private void answer(long order) {
        if (!worker.isReplay()) {
            onDone.accept(order);
        }
    }

    @Override
    public void save(DataOutput out) throws IOException {
        for (long position : positions) {
            out.writeLong(position);
        }
        out.writeLong(cash);
        out.writeLong(openLots);
        out.writeLong(lastOrder);
        out.writeLong(placed);
        out.writeLong(refused);
        out.writeLong(orderHash);
    }

    @Override
    public void restore(DataInput in) throws IOException {
        for (int symbol = 0; symbol < positions.length; symbol++) {
            positions[symbol] = in.readLong();
        }
        cash = in.readLong();
        openLots = in.readLong();
        lastOrder = in.readLong();
        placed = in.readLong();
        refused = in.readLong();
        orderHash = in.readLong();
    }
}
