package io.awp.examples.exchange;

import io.awp.WorkerPool;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** The process that gets killed. It resumes the exchange in a directory, and two gateway threads send further orders. */
final class Session {
    /** These fill less of a shard's journal than lies between two snapshots, so a slow follower is not overtaken. */
    static final int ORDERS_PER_GATEWAY = 5_000;

    private Session() {}

    static WorkerPool.Builder settings(Path directory) {
        return Exchange.settings()
                .resumeFrom(directory)
                .snapshotEvery(2 << 20)
                // A new JVM's first calls load classes, which is no reason to move workers.
                .supervisorInterval(Duration.ofSeconds(1));
    }

    public static void main(String[] args) {
        try (Exchange exchange = new Exchange(settings(Path.of(args[0])), id -> {})) {
            long[] firstIds = IntStream.range(0, Exchange.GATEWAYS)
                    .mapToLong(exchange::nextOrder)
                    .toArray();
            CompletableFuture.allOf(startGateway(exchange, firstIds[0]), startGateway(exchange, firstIds[1]))
                    .join();
        }
    }

    private static CompletableFuture<Void> startGateway(Exchange exchange, long firstId) {
        Runnable gateway = () -> {
            for (long sent = 0; sent < ORDERS_PER_GATEWAY; sent++) {
                exchange.send(firstId + sent * Exchange.GATEWAYS);
            }
        };
        return CompletableFuture.runAsync(gateway, task -> new Thread(task, "gateway").start());
    }
}
