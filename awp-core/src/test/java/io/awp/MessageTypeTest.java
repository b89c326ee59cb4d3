package io.awp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.awp.testing.Pools;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Records as frames. */
class MessageTypeTest {
    private enum Side {
        BUY,
        SELL
    }

    private record Price(int mantissa, byte exponent) {}

    private record Quote(
            byte venue, long bid, Price ask, Side side, boolean firm, char grade, short lot, float odds, double size) {}

    private record Old(long id, int size) {}

    @SuppressWarnings("ArrayRecordComponent")
    private record Newer(long id, int size, Side side, Price limit, String note, byte[] raw, long later) {}

    private record Named(String symbol, long size) {}

    private static final MessageType<Quote> QUOTE = MessageType.of(1, Quote.class);
    private static final MessageType<Old> OLD = MessageType.of(2, Old.class);
    private static final MessageType<Newer> NEWER = MessageType.of(2, Newer.class);
    private static final Quote SOME =
            new Quote((byte) -1, 7, new Price(3, (byte) 4), Side.SELL, true, '\uffee', (short) -5, 1.5f, 2.5);

    private static <T extends Record> void send(MessageType<T> type, T message, FrameHandler assertions) {
        Pools.onOneFrame(pool -> pool.submit(Pools.anyKey(pool), type, message), assertions);
    }

    private static void sendBytes(int id, byte[] bytes, FrameHandler assertions) {
        Pools.onOneFrame(pool -> pool.submit(Pools.anyKey(pool), bytes, 0, bytes.length, id), assertions);
    }

    @Test
    void aRecordLiesAsACStructDoesWithZeroesAsPadding() {
        byte[] expected = ByteBuffer.allocate(48)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(0, (byte) -1)
                .putLong(8, 7)
                .putInt(16, 3)
                .put(20, (byte) 4)
                .putInt(24, 1)
                .put(28, (byte) 1)
                .putChar(30, '\uffee')
                .putShort(32, (short) -5)
                .putFloat(36, 1.5f)
                .putDouble(40, 2.5)
                .array();
        send(OLD, new Old(-1, -1), frame -> assertThat(frame.length()).isEqualTo(16));

        send(QUOTE, SOME, frame -> {
            assertThat(frame.toByteArray()).isEqualTo(expected);
            assertThat(frame.is(QUOTE)).isTrue();
            assertThat(frame.is(OLD)).isFalse();
            assertThat(frame.as(QUOTE)).isEqualTo(SOME);
        });
    }

    @Test
    void stringsAndArraysComeBackWhereverTheyStand() {
        var newer = new Newer(1, 2, Side.SELL, new Price(3, (byte) 4), "caf\u00e9 \ud83d\ude00", new byte[] {5, 6}, 7);
        MessageType<Named> named = MessageType.of(3, Named.class);

        send(NEWER, newer, frame -> {
            assertThat(frame.as(NEWER)).usingRecursiveComparison().isEqualTo(newer);
            assertThat(frame.as(OLD)).isEqualTo(new Old(1, 2));
        });
        send(named, new Named("BTC", 9), frame -> assertThat(frame.as(named)).isEqualTo(new Named("BTC", 9)));
    }

    @Test
    void componentsAddedAtTheEndReadAsZeroFromAnOlderFrame() {
        send(
                OLD,
                new Old(1, 2),
                frame -> assertThat(frame.as(NEWER))
                        .usingRecursiveComparison()
                        .isEqualTo(new Newer(1, 2, Side.BUY, new Price(0, (byte) 0), "", new byte[0], 0)));
    }

    @Test
    void aBatchAndAnEmitTakeTheSame() {
        List<Quote> arrived = new ArrayList<>();
        try (ThreadlessPool pool = Pools.tiny(frame -> {})
                        .handlerFactory(worker -> frame -> {
                            if (frame.key().feed().equals("first")) {
                                worker.emit(worker.pool().key("second", "A"), QUOTE, frame.as(QUOTE));
                            } else {
                                arrived.add(frame.as(QUOTE));
                            }
                        })
                        .startThreadless();
                Producer producer = pool.newProducer();
                Batch batch = producer.batch()) {
            batch.submit(pool.key("first", "A"), QUOTE, SOME);
            assertThat(pool.trySubmit(pool.key("second", "A"), QUOTE, SOME)).isTrue();
        }
        assertThat(arrived).containsExactly(SOME, SOME);
    }

    @Test
    void aFrameThatIsNoSuchMessageThrowsAndSaysWhy() {
        send(
                OLD,
                new Old(1, 2),
                frame -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> frame.as(QUOTE))
                        .withMessageContainingAll("flags 2", "Quote"));
        for (int length : new int[] {0, 7, 12}) {
            sendBytes(
                    2,
                    new byte[length],
                    frame -> assertThatIllegalArgumentException()
                            .isThrownBy(() -> frame.as(OLD))
                            .withMessageContaining("too short for Old"));
        }
        byte[] unknown = new byte[48];
        unknown[24] = 2;
        sendBytes(
                1,
                unknown,
                frame -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> frame.as(QUOTE))
                        .withMessageContaining("Quote.side is 2"));
        byte[] hugeString = new byte[28];
        Arrays.fill(hugeString, 24, 28, (byte) -1);
        sendBytes(
                2,
                hugeString,
                frame -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> frame.as(NEWER))
                        .withMessageContaining("Newer.note"));
    }

    private record WithList(long id, List<String> tags) {}

    private record Nesting(Named named) {}

    private record Chain(int value, Chain next) {}

    @Test
    void whatCannotBeCarriedIsRefusedByName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MessageType.of(1, WithList.class))
                .withMessageContaining("WithList.tags");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MessageType.of(1, Nesting.class))
                .withMessageContaining("Nesting.named.symbol");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MessageType.of(1, Chain.class))
                .withMessageContainingAll("Chain.next", "itself");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> MessageType.of(0, Old.class))
                .withMessageContaining("id is 0");
        try (ThreadlessPool pool = Pools.tiny(frame -> {}).startThreadless()) {
            Key key = Pools.anyKey(pool);
            assertThatNullPointerException()
                    .isThrownBy(() ->
                            pool.submit(key, NEWER, new Newer(1, 2, null, new Price(0, (byte) 0), "", new byte[0], 0)))
                    .withMessage("Newer.side is null");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> pool.submit(key, MessageType.of(3, Named.class), new Named("\ud83d", 1)))
                    .withMessageContaining("Named.symbol");
            assertThat(pool.metrics().submitted()).isZero();
        }
    }
}
