package io.awp.examples.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Runs the gateway on a set clock. */
class GatewayTest {
    private static final long MILLISECOND = 1_000_000;

    private final List<String> log = new ArrayList<>();
    private final Gateway gateway = new Gateway(log::add, (symbol, quote) -> {});

    @AfterEach
    void close() {
        gateway.close();
    }

    @Test
    void eachSymbolHasItsOwnBook() {
        send(0, depth("A", 0, 5, "['99','1'],['100','2'],['98','3']", "['102','4'],['101','5']"));
        send(1, depth("B", 0, 7, "['9.5','6']", ""));
        send(2, depth("A", 5, 9, "['100.0','0.00'],['99','7']", "['103','8']"));
        gateway.finish();
        assertThat(log)
                .containsExactly(
                        "00:00:00.002 A book: bid 7 at 99, 3 at 98; ask 5 at 101, 4 at 102, 8 at 103",
                        "00:00:00.002 B book: bid 6 at 9.5; ask none");
    }

    @Test
    void aBarHoldsExactlyItsSecondsTrades() {
        send(200, trade(1, 10, "1"));
        send(300, trade(2, 14, "0.5"));
        send(301, "{'e':'aggTrade','s':'A','a':1,'p':'14','q':'0.5'}");
        send(400, trade(3, 8, "2"));
        send(999, trade(4, 11, "3"));
        assertThat(log).isEmpty();
        send(1000, trade(5, 20, "4"));
        send(990, trade(6, 21, "1"));
        send(3500, trade(7, 30, "6"));
        gateway.finish();
        assertThat(log)
                .containsExactly(
                        "00:00:00.000 A bar: open 10, high 14, low 8, close 11, volume 6.5",
                        "00:00:01.000 A bar: open 20, high 21, low 20, close 21, volume 5",
                        "00:00:03.000 A unfinished bar: open 30, high 30, low 30, close 30, volume 6",
                        "00:00:03.500 A book: bid none; ask none");
    }

    @Test
    void aDepthGapEmptiesTheBook() {
        send(0, depth("A", 0, 5, "['100','1']", "['101','2']"));
        send(1, depth("A", 6, 8, "['99','3']", ""));
        send(2, depth("A", 8, 12, "", "['102','4']"));
        gateway.finish();
        assertThat(log)
                .containsExactly(
                        "00:00:00.001 A gap: depthUpdate 8 does not follow 5",
                        "00:00:00.002 A book: bid 3 at 99; ask 4 at 102");
    }

    @Test
    void tradesRiseByOneAndTickersByAnyStep() {
        for (int id : new int[] {1, 2, 4, 4}) {
            send(0, trade(id, 10, "1"));
            send(0, "{'e':'aggTrade','s':'A','a':" + (10 + id) + ",'p':'10','q':'1'}");
            send(0, "{'e':'bookTicker','s':'A','u':" + (20 + id) + "}");
        }
        assertThat(log)
                .containsExactly(
                        "00:00:00.000 A gap: trade 4 does not follow 2",
                        "00:00:00.000 A gap: aggTrade 14 does not follow 12",
                        "00:00:00.000 A gap: trade 4 does not follow 4",
                        "00:00:00.000 A gap: aggTrade 14 does not follow 14",
                        "00:00:00.000 A gap: bookTicker 24 does not follow 24");
    }

    @Test
    void onlyASilentSymbolTimesOut() {
        send(0, depth("A", 0, 1, "", ""));
        send(0, depth("B", 0, 1, "", ""));
        send(2000, depth("B", 1, 2, "", ""));
        gateway.advanceTo(3000 * MILLISECOND - 1);
        assertThat(log).isEmpty();
        gateway.advanceTo(3000 * MILLISECOND);
        assertThat(log).containsExactly("00:00:03.000 A stale: no message for 3 s");
        log.clear();
        send(9000, depth("B", 2, 3, "", ""));
        assertThat(log).containsExactly("00:00:05.000 B stale: no message for 3 s", "00:00:09.000 B live again");
    }

    @Test
    void aStuckScreenHoldsNothingUpAndGetsTheNewestQuote() throws Exception {
        List<String> drawn = new CopyOnWriteArrayList<>();
        CompletableFuture<Boolean> drawing = new CompletableFuture<>();
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        Gateway slow = new Gateway(log::add, (symbol, quote) -> {
            drawn.add(symbol + " " + quote);
            drawing.complete(true);
            released.join();
        });
        try (slow) {
            try {
                for (int id = 1; id <= 50; id++) {
                    slow.onMessage(json(depth("A", id - 1, id, "['100','" + id + "']", "")), 0);
                    drawing.get(30, TimeUnit.SECONDS);
                }
            } finally {
                released.complete(true);
            }
        }
        assertThat(drawn).containsExactly("A bid 1 at 100; ask none", "A bid 50 at 100; ask none");
        assertThat(slow.skippedQuotes()).isEqualTo(48);
    }

    private void send(long millis, String message) {
        gateway.onMessage(json(message), millis * MILLISECOND);
    }

    private static byte[] json(String message) {
        return message.replace('\'', '"').getBytes(UTF_8);
    }

    private static String depth(String symbol, int previous, int id, String bids, String asks) {
        return "{'data':{'e':'depthUpdate','s':'" + symbol + "','pu':" + previous + ",'u':" + id + ",'b':[" + bids
                + "],'a':[" + asks + "]}}";
    }

    private static String trade(int id, int price, String quantity) {
        return "{'e':'trade','s':'A','t':" + id + ",'p':'" + price + "','q':'" + quantity + "'}";
    }
}
