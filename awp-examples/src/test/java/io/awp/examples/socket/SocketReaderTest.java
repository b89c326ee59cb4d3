package io.awp.examples.socket;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent;
import io.awp.RejectedException;
import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SocketReaderTest {
    private final List<Long> logged = new ArrayList<>();
    private final List<PoolEvent> events = new CopyOnWriteArrayList<>();
    private final CountDownLatch closed = new CountDownLatch(1);
    private final ThreadlessPool orderLog = WorkerPool.builder()
            .workers(1)
            .ringBytes(4096)
            .handler(frame -> logged.add(frame.getLong(0)))
            .startThreadless();
    private SocketChannel client;
    private SocketChannel accepted;
    private SocketReader reader;

    @BeforeEach
    void connect() throws IOException {
        try (ServerSocketChannel server =
                ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            client = SocketChannel.open(server.getLocalAddress());
            accepted = server.accept();
        }
        accepted.configureBlocking(false);
        reader = new SocketReader(accepted, orderLog, closed);
    }

    @AfterEach
    void disconnect() throws IOException {
        client.close();
        accepted.close();
        orderLog.close();
    }

    @Test
    void aResetClosesTheSocketOnceWhatWasReadIsPassedOn() throws Exception {
        send(200);
        // The order log's ring takes fewer, so the rest wait in the reader.
        while (orderLog.metrics().fullRejections() == 0) {
            reader.doWork();
        }
        client.setOption(StandardSocketOptions.SO_LINGER, 0).close();

        serveUntilClosed();

        assertThat(logged).isEqualTo(LongStream.range(0, 200).boxed().toList());
        assertThat(events).hasSize(1);
        assertThat(events.get(0).cause().orElseThrow()).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void anOrderlyCloseIsNoError() throws Exception {
        send(3);
        client.shutdownOutput();

        serveUntilClosed();

        assertThat(logged).containsExactly(0L, 1L, 2L);
        assertThat(events).isEmpty();
    }

    @Test
    void anOrderLogThatRefusesClosesTheSocket() throws Exception {
        orderLog.close();
        send(1);

        serveUntilClosed();

        assertThat(events).hasSize(1);
        assertThat(events.get(0).cause().orElseThrow()).hasCauseInstanceOf(RejectedException.class);
    }

    private void send(int orders) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(orders * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        LongStream.range(0, orders).forEach(bytes::putLong);
        client.write(bytes.flip());
    }

    private void serveUntilClosed() throws InterruptedException {
        long began = System.nanoTime();
        try (WorkerPool gateway = WorkerPool.builder()
                .workers(1)
                .agentFactory(worker -> reader)
                .handler(frame -> {})
                .listener(events::add)
                .start()) {
            while (!closed.await(10, TimeUnit.MILLISECONDS)) {
                assertThat(gateway.metrics().callbackErrors()).as("throws").isLessThan(2);
                assertThat(System.nanoTime() - began).as("the wait").isLessThan(TimeUnit.SECONDS.toNanos(60));
                orderLog.drain();
            }
        }
        orderLog.drain();
        assertThat(accepted.isOpen()).as("the socket is open").isFalse();
    }
}
