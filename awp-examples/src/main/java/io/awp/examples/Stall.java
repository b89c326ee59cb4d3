package io.awp.examples;

import com.sun.net.httpserver.HttpServer;
import io.awp.Frame;
import io.awp.Key;
import io.awp.KeyHandler;
import io.awp.WorkerPool;
import io.awp.micrometer.PoolMeters;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A call for one symbol hangs, under the default stall policy. Its worker restarts and goes on with the other symbol's state.
 * Once the call returns, the stuck symbol gets all its frames, in order. A Prometheus scrape shows what happened.
 */
public final class Stall {
    private static final int FRAMES = 100;
    private static final int STUCK_AT = 40;

    private Stall() {}

    /** Counts one symbol's frames for as long as they come in order. A fresh handler would count none. */
    private static final class Counter implements KeyHandler {
        private final String symbol;
        private final CompletableFuture<Void> reply;
        private int inOrder;

        Counter(String symbol, CompletableFuture<Void> reply) {
            this.symbol = symbol;
            this.reply = reply;
        }

        @Override
        public void onFrame(Frame frame) {
            int number = frame.getByte(0);
            if (number == STUCK_AT && symbol.equals("BTCUSDT")) {
                reply.join();
            }
            if (number == inOrder) {
                inOrder++;
            }
            if (number == FRAMES - 1) {
                System.out.println(symbol + " has counted " + inOrder + " of " + FRAMES + " frames in order");
            }
        }
    }

    public static void main(String[] args) throws IOException {
        CompletableFuture<Void> reply = new CompletableFuture<>();
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        HttpServer server = serve(registry);
        try (WorkerPool pool = WorkerPool.builder()
                .name("prices")
                .workers(1) // Both symbols share it.
                .stallThreshold(Duration.ofMillis(400)) // The default is 5 seconds.
                .handlerPerKey(context -> new Counter(context.key().symbol(), reply))
                .listener(event -> System.out.println(event.kind() + " on shard " + event.shard()))
                .start()) {
            new PoolMeters(pool).bindTo(registry);
            Key btc = pool.key("trades", "BTCUSDT");
            Key eth = pool.key("trades", "ETHUSDT");
            for (int number = 0; number < FRAMES; number++) {
                pool.submit(btc, new byte[] {(byte) number});
                pool.submit(eth, new byte[] {(byte) number});
            }
            awaitFramesOf(pool, eth);
            System.out.println("BTCUSDT gets the reply that it has been waiting for");
            reply.complete(null);
            if (!pool.awaitHandled(Duration.ofMinutes(1))) {
                throw new IllegalStateException("the frames were not handled within a minute:\n" + pool.dump());
            }
            scrape(server.getAddress())
                    .lines()
                    .filter(line -> line.matches("awp_\\w*(submitted|processed|errors|stalls|restarts).*"))
                    .forEach(System.out::println);
        } finally {
            server.stop(0);
            registry.close();
        }
    }

    /** A key's task runs after its earlier frames. The metrics count it as one more. */
    private static void awaitFramesOf(WorkerPool pool, Key key) {
        CompletableFuture.runAsync(() -> {}, pool.executor(key))
                .orTimeout(1, TimeUnit.MINUTES)
                .join();
    }

    private static HttpServer serve(PrometheusMeterRegistry registry) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/metrics", exchange -> {
            try (exchange) {
                byte[] body = registry.scrape().getBytes(StandardCharsets.UTF_8);
                exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
        return server;
    }

    /** Does what a Prometheus server would. */
    private static String scrape(InetSocketAddress server) throws IOException {
        URL url =
                URI.create("http://localhost:" + server.getPort() + "/metrics").toURL();
        System.out.println("GET " + url);
        try (InputStream body = url.openStream()) {
            return new String(body.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
