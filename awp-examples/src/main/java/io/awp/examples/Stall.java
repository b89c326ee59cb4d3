package io.awp.examples;

import com.sun.net.httpserver.HttpServer;
import io.awp.StallPolicy;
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

/** A handler hangs on one frame, the supervisor replaces its worker, and a Prometheus scrape shows what happened. */
public final class Stall {
    private static final int FRAMES = 100;
    private static final int POISON = 40;

    private Stall() {}

    public static void main(String[] args) throws IOException {
        CompletableFuture<Void> reply = new CompletableFuture<>();
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        HttpServer server = serve(registry);
        try (WorkerPool pool = WorkerPool.builder()
                .name("prices")
                .workers(1)
                .stallThreshold(Duration.ofMillis(400))
                .stallGrace(Duration.ofMillis(100))
                .stallPolicy(StallPolicy.RESTART)
                .handler(frame -> {
                    if (frame.getByte(0) == POISON) {
                        reply.join(); // It ignores the supervisor's interrupt, so the worker has to be replaced.
                    }
                })
                .errorHandler((frame, error) -> System.out.println("frame " + frame.getByte(0) + " failed: "
                        + error.getClass().getSimpleName()))
                .listener(event -> System.out.println(event.kind() + " on shard " + event.shard()))
                .start()) {
            new PoolMeters(pool).bindTo(registry);
            for (int number = 0; number < FRAMES; number++) {
                pool.submit("trades", "BTCUSDT", new byte[] {(byte) number});
            }
            boolean handled = pool.awaitHandled(Duration.ofMinutes(1));
            reply.complete(null); // Lets the abandoned thread end.
            if (!handled) {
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
