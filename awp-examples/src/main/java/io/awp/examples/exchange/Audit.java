package io.awp.examples.exchange;

import static io.awp.examples.exchange.Messages.TRADE;

import io.awp.examples.exchange.Messages.Order;
import io.awp.examples.exchange.Messages.Trade;
import io.awp.journal.RecordedCall;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Keeps its own books from the drop copy, and holds the exchange's against them and against the orders that were sent. */
final class Audit {
    private final long[] cash = new long[Stages.ACCOUNTS];
    private final long[][] positions = new long[Stages.ACCOUNTS][Stages.SYMBOLS];
    private final long[] trades = new long[Stages.SYMBOLS];
    private final Map<Long, Long> filledLots = new HashMap<>();
    private final List<String> faults = new ArrayList<>();

    /** Takes any call of the journal, and books those of the drop copy. */
    void onCall(RecordedCall call) {
        call.frame().filter(frame -> frame.is(TRADE)).ifPresent(frame -> onTrade(frame.as(TRADE)));
    }

    void onTrade(Trade trade) {
        expect("the number of a trade in symbol " + trade.symbol(), trade.number(), trades[trade.symbol()]);
        trades[trade.symbol()] = trade.number() + 1;
        book(OrderFlow.order(trade.buyOrder()), trade.lots(), trade.price());
        book(OrderFlow.order(trade.sellOrder()), -trade.lots(), trade.price());
    }

    private void book(Order order, long bought, long price) {
        positions[order.account()][order.symbol()] += bought;
        cash[order.account()] -= bought * price;
        if (filledLots.merge(order.id(), Math.abs(bought), Long::sum) > order.lots()) {
            faults.add("more was filled than ordered by " + order);
        }
    }

    long trades() {
        return LongStream.of(trades).sum();
    }

    /** Returns all that does not add up in a quiet exchange, whose drop copy it has had. */
    List<String> check(Exchange exchange) {
        long[] sent = new long[Stages.ACCOUNTS];
        long[] hashes = new long[Stages.ACCOUNTS];
        for (int gateway = 0; gateway < Exchange.GATEWAYS; gateway++) {
            long end = exchange.nextOrder(gateway);
            for (long id = gateway; id < end; id += Exchange.GATEWAYS) {
                int account = OrderFlow.order(id).account();
                sent[account]++;
                hashes[account] = 31 * hashes[account] + id + 1;
            }
        }
        long[] restingLots = new long[Stages.ACCOUNTS];
        exchange.markets.forEach((symbol, market) -> {
            expect("the count of trades in symbol " + symbol, market.trades, trades[symbol]);
            for (Order left : market.book.resting()) {
                restingLots[left.account()] += left.lots();
                long unfilled = OrderFlow.order(left.id()).lots() - filledLots.getOrDefault(left.id(), 0L);
                expect("the rest of order " + left.id(), left.lots(), unfilled);
            }
        });
        for (int number = 0; number < Stages.ACCOUNTS; number++) {
            Account account = exchange.accounts.get(number);
            String whose = "account " + number + "'s ";
            expect(whose + "count of orders", account == null ? 0 : account.placed + account.refused, sent[number]);
            if (account != null) {
                expect(whose + "hash of orders", account.orderHash, hashes[number]);
                expect(whose + "count of open lots", account.openLots, restingLots[number]);
                expect(whose + "cash", account.cash, cash[number]);
                if (!Arrays.equals(account.positions, positions[number])) {
                    faults.add(whose + "positions differ from the drop copy's");
                }
            }
        }
        return faults;
    }

    private void expect(String what, long actual, long expected) {
        if (actual != expected) {
            faults.add(what + " is " + actual + ", not " + expected);
        }
    }
}
