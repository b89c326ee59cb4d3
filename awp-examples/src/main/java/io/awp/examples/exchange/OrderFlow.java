package io.awp.examples.exchange;

import io.awp.examples.exchange.Messages.Order;
import io.awp.examples.exchange.Messages.Side;
import java.util.SplittableRandom;

/** The clients' orders. Each follows from its id, so any process can tell what was sent. */
final class OrderFlow {
    private static final int MIDDLE_PRICE = 1_000;
    private static final int PRICE_LEVELS = 10;

    private OrderFlow() {}

    /** Gateways take the ids in turn, and an account's orders all come through one gateway. */
    static int gatewayOf(long id) {
        return (int) (id % Exchange.GATEWAYS);
    }

    /** Three in four are small and rest. The others sweep the book, which keeps it short. One in 200 is over any limit. */
    static Order order(long id) {
        SplittableRandom random = new SplittableRandom(id);
        int account = random.nextInt(Stages.ACCOUNTS / Exchange.GATEWAYS) * Exchange.GATEWAYS + gatewayOf(id);
        int symbol = random.nextInt(Stages.SYMBOLS);
        Side side = random.nextBoolean() ? Side.BUY : Side.SELL;
        boolean rests = random.nextInt(4) > 0;
        int ticksBetter = rests ? -random.nextInt(PRICE_LEVELS) : PRICE_LEVELS;
        int price = MIDDLE_PRICE + (side == Side.BUY ? ticksBetter : -ticksBetter);
        int lots = random.nextInt(200) == 0 ? Account.LIMIT + 1 : random.nextInt(1, rests ? 10 : 40);
        return new Order(id, account, symbol, side, price, lots, rests);
    }
}
