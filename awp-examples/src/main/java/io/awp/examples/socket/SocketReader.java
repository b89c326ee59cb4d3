package io.awp.examples.socket;

import io.awp.Key;
import io.awp.RejectedException;
import io.awp.WorkerPool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CountDownLatch;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentTerminationException;
import org.jspecify.annotations.Nullable;

/** Reads 8-byte orders from a socket on a worker's thread, and passes them to an order log. It never blocks. */
final class SocketReader implements Agent {
    private final ByteBuffer received = ByteBuffer.allocate(4096);
    private final SocketChannel socket;
    private final WorkerPool orderLog;
    private final Key orders;
    private final CountDownLatch closed;

    /** Why the stream has ended. It is thrown once the orders that were read have been passed on. */
    private @Nullable AgentTerminationException end;

    SocketReader(SocketChannel socket, WorkerPool orderLog, CountDownLatch closed) {
        this.socket = socket;
        this.orderLog = orderLog;
        this.orders = orderLog.key("orders", "all");
        this.closed = closed;
    }

    @Override
    public int doWork() {
        if (end == null) {
            end = read();
        }
        received.flip();
        int passed = passOrdersOn();
        if (end != null && received.remaining() < Long.BYTES) {
            throw end;
        }
        received.compact();
        return passed; // With 0, the worker may go idle.
    }

    /** Returns why the stream has ended, or null. After any other exception the agent would be polled again. */
    private @Nullable AgentTerminationException read() {
        try {
            return socket.read(received) < 0
                    ? new AgentTerminationException("the peer has closed the socket", /* isExpected= */ true)
                    : null;
        } catch (IOException e) {
            return new AgentTerminationException("the connection has failed", e);
        }
    }

    /** What the order log has no room for waits in the buffer. Once that is full too, TCP holds the sender back. */
    private int passOrdersOn() {
        int passed = 0;
        try {
            while (received.remaining() >= Long.BYTES
                    && orderLog.trySubmit(orders, received.array(), received.position(), Long.BYTES)) {
                received.position(received.position() + Long.BYTES);
                passed++;
            }
        } catch (RejectedException e) {
            throw new AgentTerminationException("the order log takes no more orders", e);
        }
        return passed;
    }

    @Override
    public void onClose() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            closed.countDown();
        }
    }

    @Override
    public String roleName() {
        return "socket-reader";
    }
}
