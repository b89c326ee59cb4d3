package io.awp.bench.work;

import java.util.Random;
import java.util.stream.LongStream;

/** A seeded flow of orders. Each is packed into a word: its symbol, id, price, size, side and kind. */
final class Orders {
    /** A limit order, which may rest in the book. */
    static final int PLACE = 0;

    /** An immediate-or-cancel order that crosses the spread. */
    static final int TAKE = 1;

    static final int MOVE = 2;
    static final int CANCEL = 3;

    /** The most orders that rest in one book. An id is used again once it has been cancelled. */
    private static final int IDS = 256;

    private static final int MID_PRICE = 10_000;
    private static final int DEPTH = 50;

    private Orders() {}

    /**
     * Returns {@code count} orders, and then a cancel for each that may still rest, so that the flow can repeat. Some moves
     * and cancels come too late, as their orders have been filled.
     */
    static long[] generate(int symbols, int count) {
        Random random = new Random(1);
        boolean[][] placed = new boolean[symbols][IDS];
        LongStream.Builder orders = LongStream.builder();
        for (int i = 0; i < count; i++) {
            int symbol = random.nextInt(symbols);
            int id = random.nextInt(IDS);
            int size = 1 + random.nextInt(100);
            // An id keeps to one side, so that a move knows which way the spread lies.
            boolean bid = id % 2 == 0;
            int outwards = bid ? -1 : 1;
            if (random.nextInt(10) == 0) {
                orders.add(pack(symbol, IDS, MID_PRICE - outwards * DEPTH / 2, size, bid, TAKE));
            } else {
                int kind = !placed[symbol][id] ? PLACE : random.nextInt(3) == 0 ? CANCEL : MOVE;
                placed[symbol][id] = kind != CANCEL;
                orders.add(pack(symbol, id, MID_PRICE + outwards * (random.nextInt(DEPTH) - 1), size, bid, kind));
            }
        }
        for (int id = 0; id < IDS; id++) {
            for (int symbol = 0; symbol < symbols; symbol++) {
                if (placed[symbol][id]) {
                    orders.add(pack(symbol, id, 0, 0, false, CANCEL));
                }
            }
        }
        return orders.build().toArray();
    }

    private static long pack(long symbol, long id, long price, long size, boolean bid, int kind) {
        return (symbol << 48) | (id << 32) | (price << 16) | (size << 8) | (bid ? 4 : 0) | kind;
    }

    static int symbol(long order) {
        return (int) (order >>> 48);
    }

    static long id(long order) {
        return (order >>> 32) & 0xFFFF;
    }

    static long price(long order) {
        return (order >>> 16) & 0xFFFF;
    }

    static long size(long order) {
        return (order >>> 8) & 0xFF;
    }

    static boolean isBid(long order) {
        return (order & 4) != 0;
    }

    static int kind(long order) {
        return (int) (order & 3);
    }
}
