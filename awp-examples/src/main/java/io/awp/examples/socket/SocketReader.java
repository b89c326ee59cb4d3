package io.awp.examples.socket;

import io.awp.Key;
import io.awp.WorkerPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.CountDownLatch;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentTerminationException;

/** Reads 8-byte orders from a socket on a worker's thread, and passes them to a journal. It never blocks. */
final class SocketReader implements Agent {
    private final ByteBuffer received = ByteBuffer.allocate(4096);
    private final SocketChannel socket;
    private final WorkerPool journal;
    private final Key orders;
    private final CountDownLatch closed;

    SocketReader(SocketChannel socket, WorkerPool journal, CountDownLatch closed) {
        this.socket = socket;
        this.journal = journal;
        this.orders = journal.key("orders", "all");
        this.closed = closed;
    }

    @Override
    public int doWork() throws IOException {
        int read = socket.read(received);
        received.flip();
        // What the journal has no room for waits here. Once this buffer is full too, TCP holds the sender back.
        int passed = 0;
        while (received.remaining() >= Long.BYTES
                && journal.trySubmit(orders, received.array(), received.position(), Long.BYTES)) {
            received.position(received.position() + Long.BYTES);
            passed++;
        }
        if (read < 0 && received.remaining() < Long.BYTES) {
            throw new AgentTerminationException("the peer has closed the socket");
        }
        received.compact();
        return passed; // With 0, the worker may go idle.
    }

    @Override
    public void onClose() {
        closed.countDown();
    }

    @Override
    public String roleName() {
        return "socket-reader";
    }
}
