package io.awp.examples.aeron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.aeron.Publication;
import io.aeron.logbuffer.ControlledFragmentHandler;
import io.aeron.logbuffer.ControlledFragmentHandler.Action;
import io.awp.Key;
import io.awp.RejectedException;
import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends messages through a real media driver to its own inbox. Those of 1,500 bytes take two fragments. */
class SubscriberTest {
    private static final int KEY = 5;

    private Transport transport;
    private Publication stream;
    private Inbox inbox;

    @BeforeEach
    void connect(@TempDir Path directory) {
        transport = new Transport(directory.resolve("driver"));
        stream = transport.connect(transport.port());
        inbox = new Inbox(transport.inbox());
    }

    @AfterEach
    void disconnect() {
        transport.close();
    }

    @Test
    void aMessageOverTheMtuIsOneFrame() {
        assertThat(stream.maxPayloadLength()).isLessThan(1_500);
        send(message(KEY, 0, 1_500));
        send(message(KEY, 1, stream.maxMessageLength()));
        send(message(Feed.END, 0, Feed.FRAME_BYTES));

        Status status = runToTheEnd();

        assertThat(status.handled()).isEqualTo(2);
        assertThat(status.perKey().get(KEY)).isEqualTo(2);
        assertThat(status.outOfOrder()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {Feed.FRAME_BYTES, 1_500})
    void aMessageThatAClosedPoolRefusesIsKeptForTheNext(int length) {
        Subscriber closed = new Subscriber();
        closed.close();
        send(message(KEY, 0, length));
        send(message(Feed.END, 0, Feed.FRAME_BYTES));

        assertThatThrownBy(() -> pollUntil(closed, () -> closed.status(0, 0).finished()))
                .isInstanceOf(RejectedException.class);

        assertThat(runToTheEnd().perKey().get(KEY)).isEqualTo(1);
    }

    @Test
    void aMessageThatFindsItsRingFullArrivesWholeAndOnce() {
        List<byte[]> sent = new ArrayList<>();
        for (int sequence = 0; sequence < 8; sequence++) {
            sent.add(message(KEY, sequence, 1_500));
        }
        sent.forEach(this::send);
        List<byte[]> handled = new ArrayList<>();
        try (ThreadlessPool pool = WorkerPool.builder()
                .workers(1)
                .ringBytes(8192)
                .handler(frame -> handled.add(frame.toByteArray()))
                .startThreadless()) {
            Key key = pool.keyForShard(0);
            ControlledFragmentHandler submit = (buffer, offset, length, header) ->
                    pool.trySubmit(key, buffer, offset, length) ? Action.CONTINUE : Action.ABORT;

            pollUntil(submit, () -> pool.metrics().fullRejections() >= 3);
            pollUntil(submit, () -> {
                pool.drain();
                return handled.size() >= sent.size();
            });
        }
        assertThat(handled).containsExactlyElementsOf(sent);
    }

    private Status runToTheEnd() {
        try (Subscriber subscriber = new Subscriber()) {
            pollUntil(subscriber, () -> subscriber.status(0, 0).finished());
            return subscriber.status(0, 0);
        }
    }

    private static byte[] message(int key, int sequence, int length) {
        byte[] bytes = new byte[length];
        ByteBuffer out = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        // The filling is of valid keys, so that a stray fragment would be accepted, and counted as a frame.
        new Random(sequence).ints(length / Integer.BYTES, 0, Feed.KEYS).forEach(out::putInt);
        out.putInt(Feed.KEY_OFFSET, key).putInt(Feed.SEQUENCE_OFFSET, sequence);
        return bytes;
    }

    private void send(byte[] message) {
        await(() -> stream.offer(new UnsafeBuffer(message)) > 0);
    }

    private void pollUntil(ControlledFragmentHandler handler, BooleanSupplier done) {
        await(() -> {
            inbox.poll(handler);
            return done.getAsBoolean();
        });
    }

    private static void await(BooleanSupplier done) {
        long began = System.nanoTime();
        while (!done.getAsBoolean()) {
            assertThat(System.nanoTime() - began).as("the wait").isLessThan(TimeUnit.SECONDS.toNanos(60));
            Transport.idle();
        }
    }
}
