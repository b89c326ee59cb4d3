package io.awp.examples.socket;

import io.awp.ErrorPolicy;
import io.awp.WorkerPool;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** A pinned worker polls a loopback socket on its own core, and a second, unpinned pool does the blocking writes. */
public final class Gateway {
    private static final int ORDERS = 5_000;

    private Gateway() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path path = Files.createTempFile("awp-orders", ".txt");
        try (FileOutputStream file = new FileOutputStream(path.toFile());
                ServerSocketChannel server =
                        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                SocketChannel client = SocketChannel.open(server.getLocalAddress());
                SocketChannel accepted = server.accept()) {
            accepted.configureBlocking(false);
            serve(client, accepted, new OrderLog(file));
            List<String> lines = Files.readAllLines(path);
            long inOrder = IntStream.range(0, lines.size())
                    .filter(i -> Long.parseLong(lines.get(i)) == i)
                    .count();
            System.out.println(
                    "sent " + ORDERS + " orders; the journal has " + lines.size() + ", " + inOrder + " in order");
        } finally {
            Files.delete(path);
        }
    }

    private static void serve(SocketChannel client, SocketChannel accepted, OrderLog writer)
            throws IOException, InterruptedException {
        CountDownLatch closed = new CountDownLatch(1);
        // The gateway feeds the order log, so it is opened last and closed first.
        try (WorkerPool orderLog = WorkerPool.builder()
                        .name("order-log")
                        .workers(1)
                        .ringBytes(4096)
                        .errorPolicy(ErrorPolicy.FAIL_SHARD_STRICT) // No order may follow a failed write or sync.
                        .handler(writer)
                        .start();
                WorkerPool gateway = WorkerPool.builder()
                        .name("gateway")
                        .workers(1)
                        .pinAutomatically()
                        .pinBestEffort(true)
                        .agentFactory(worker -> new SocketReader(accepted, orderLog, closed))
                        .handler(frame -> {}) // This worker's only input is its socket.
                        .start()) {
            gateway.metrics()
                    .workers()
                    .get(0)
                    .cpu()
                    .ifPresentOrElse(
                            cpu -> System.out.println("the gateway's worker is pinned to CPU " + cpu),
                            () -> System.out.println("the gateway's worker is not pinned"));
            send(client);
            if (!closed.await(1, TimeUnit.MINUTES)) {
                throw new IllegalStateException("the socket was not read to its end within a minute");
            }
        }
    }

    private static void send(SocketChannel client) throws IOException {
        ByteBuffer order = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (long number = 0; number < ORDERS; number++) {
            client.write(order.clear().putLong(0, number));
        }
        client.shutdownOutput();
    }
}
