package io.awp.examples.exchange;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.examples.exchange.Messages.Trade;
import io.awp.journal.Journal;
import io.awp.journal.JournalFollower;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ExchangeTest {
    private static final int ORDERS = 400;

    @TempDir
    Path directory;

    private final Queue<Long> done = new ConcurrentLinkedQueue<>();
    private final StringWriter output = new StringWriter();

    @Test
    @Tag("large")
    void allAddsUpAfterKills() {
        assertThat(run("--kill", "2")).as("%s", output).isZero();
        assertThat(output.toString()).contains("kill 2: ", "OK: no order was lost or filled twice in 2 kills");
    }

    @Test
    void aNegativeNumberOfKillsIsBadUsage() {
        assertThat(run("--kill", "-1")).isEqualTo(2);
        assertThat(output.toString()).startsWith("--kill must be at least 0, not -1");
    }

    @Test
    void anExchangeThatResumesFromSnapshotsTradesAsOneThatNeverStopped() {
        for (int end = ORDERS / 2; end <= ORDERS; end += ORDERS / 2) {
            try (Exchange exchange = new Exchange(Session.settings(directory), done::add)) {
                sendOneByOne(exchange, exchange.nextOrder(0), end);
            }
        }
        assertThat(done)
                .containsExactlyElementsOf(LongStream.range(0, ORDERS).boxed().toList());

        try (Exchange resumed = new Exchange(Session.settings(directory), id -> {});
                Exchange unbroken = new Exchange(Exchange.settings(), id -> {})) {
            sendOneByOne(unbroken, 0, ORDERS);

            assertThat(resumed.refused()).isPositive().isEqualTo(unbroken.refused());
            assertThat(resumed.markets)
                    .hasSize(Stages.SYMBOLS)
                    .allSatisfy((symbol, market) -> assertThat(market.book.resting())
                            .isEqualTo(unbroken.markets.get(symbol).book.resting()));
            assertThat(resumed.accounts)
                    .usingRecursiveComparison()
                    .ignoringFieldsMatchingRegexes(".*worker", ".*onDone")
                    .isEqualTo(unbroken.accounts);
        }
    }

    @Test
    void theAuditFindsALostOrRepeatedTradeOrOrder() {
        try (Exchange exchange = new Exchange(Session.settings(directory), id -> {})) {
            sendOneByOne(exchange, 0, ORDERS);
            List<Trade> trades = dropCopy();
            assertThat(audit(trades).check(exchange)).isEmpty();

            assertThat(audit(trades.subList(1, trades.size())).check(exchange))
                    .anyMatch(fault -> fault.contains("cash"));
            Audit repeating = audit(trades);
            repeating.onTrade(trades.get(0));
            assertThat(repeating.check(exchange)).anyMatch(fault -> fault.startsWith("more was filled"));

            sendOneByOne(exchange, ORDERS + Exchange.GATEWAYS, ORDERS + Exchange.GATEWAYS + 1);
            assertThat(audit(dropCopy()).check(exchange)).anyMatch(fault -> fault.contains("count of orders"));
        }
    }

    /** With one order under way at a time, every run makes the same trades. */
    private static void sendOneByOne(Exchange exchange, long from, long to) {
        for (long id = from; id < to; id++) {
            exchange.send(id);
            exchange.awaitQuiet();
        }
    }

    private List<Trade> dropCopy() {
        List<Trade> trades = new ArrayList<>();
        try (JournalFollower follower = Journal.follow(directory)) {
            int calls;
            do {
                calls = follower.poll(call -> call.frame()
                        .filter(frame -> frame.is(Messages.TRADE))
                        .ifPresent(frame -> trades.add(frame.as(Messages.TRADE))));
            } while (calls > 0);
        }
        return trades;
    }

    private static Audit audit(List<Trade> trades) {
        Audit audit = new Audit();
        trades.forEach(audit::onTrade);
        return audit;
    }

    private int run(String... args) {
        PrintWriter writer = new PrintWriter(output, true);
        return new CommandLine(new ExchangeExample())
                .setOut(writer)
                .setErr(writer)
                .execute(args);
    }
}
