package io.awp.examples.aeron;

import io.aeron.logbuffer.FragmentHandler;
import java.io.PrintWriter;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;

/** Sends each key's frames to its subscriber, and waits while that one pushes back. It is for one thread. */
final class Publisher {
    private final Transport transport;
    private final List<Peer> peers;
    private final List<Peer> peerOfKey;
    private final FragmentHandler onStatus;
    private final int[] sequences = new int[Feed.KEYS];
    private final UnsafeBuffer frame = new UnsafeBuffer(new byte[Feed.FRAME_BYTES]);

    Publisher(Transport transport, Processes processes, Duration timeout) {
        this.transport = transport;
        peers = IntStream.range(0, Feed.SUBSCRIBERS)
                .mapToObj(number -> new Peer(number, () -> processes.isRunning(number), timeout))
                .toList();
        peerOfKey = IntStream.range(0, Feed.KEYS)
                .mapToObj(key -> peers.get(Feed.subscriberOf(key)))
                .toList();
        onStatus = (buffer, offset, length, header) -> {
            Status status = Status.decode(buffer, offset, length);
            peers.get(status.subscriber()).onStatus(status, transport);
        };
    }

    /** Sends a key's next frame, unless its subscriber is lost. */
    void publish(int key) {
        Peer peer = peerOfKey.get(key);
        peer.count(key, send(peer, key, sequences[key]++));
    }

    /** Ends the streams, awaits and prints the results, and returns whether all is well. */
    boolean finish(PrintWriter out) {
        peers.forEach(peer -> send(peer, Feed.END, 0));
        while (peers.stream().anyMatch(Peer::isAwaited)) {
            listen();
        }
        boolean passed = true;
        for (Peer peer : peers) {
            passed &= peer.report(out);
        }
        return passed;
    }

    private boolean send(Peer peer, int key, int sequence) {
        frame.putInt(Feed.KEY_OFFSET, key, ByteOrder.LITTLE_ENDIAN);
        frame.putInt(Feed.SEQUENCE_OFFSET, sequence, ByteOrder.LITTLE_ENDIAN);
        while (peer.isAwaited()) {
            if (peer.offer(frame)) {
                return true;
            }
            listen();
        }
        return false;
    }

    /** Judges silence only once the inbox is empty, so that a publisher that was busy blames nobody else. */
    private void listen() {
        if (transport.inbox().poll(onStatus, 16) == 0) {
            peers.forEach(Peer::checkSilence);
            Transport.idle();
        }
    }
}
