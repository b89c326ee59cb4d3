package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import io.awp.testing.Allocations;
import io.awp.testing.Payloads;
import io.awp.testing.Recorder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

/** Flags on a copy, frames that go from pool to pool, and labelled frames for every shard. */
class PassingOnTest {
    private final Recorder recorder = new Recorder();

    private static void sendOneOfEachKind(WorkerPool pool) {
        byte[] bytes = Payloads.of(0);
        pool.submit(pool.key("trades", "BTC"), bytes, 0, bytes.length, -1);
        assertThat(pool.trySubmit(pool.keyForShard(1), bytes, 0, bytes.length, 2))
                .isTrue();
        pool.submitToAll("mark", "BTC", bytes, 3);
    }

    private void assertOneOfEachKind(WorkerPool pool) {
        assertThat(recorder.deliveries())
                .extracting(Recorder.Delivery::id, Recorder.Delivery::key, Recorder.Delivery::flags)
                .containsExactlyInAnyOrder(
                        tuple(0L, pool.findKey("trades", "BTC"), -1),
                        tuple(0L, pool.keyForShard(1), 2),
                        tuple(0L, pool.keyForShard(0, "mark", "BTC"), 3),
                        tuple(0L, pool.keyForShard(1, "mark", "BTC"), 3));
    }

    @Test
    void aHandlerPassesFramesOnWithTheirLabelsAndFlags() {
        WorkerPool next = tiny(recorder).workers(2).start();
        try (next;
                WorkerPool first = tiny(frame -> next.submit(next.key(frame.key()), frame))
                        .workers(2)
                        .start()) {
            sendOneOfEachKind(first);
        }
        assertOneOfEachKind(next);
    }

    @Test
    void aReportsFramesAreResentAsTheRunbookSays() {
        ThreadlessPool old = tiny(frame -> {}).workers(2).startThreadless();
        sendOneOfEachKind(old);
        WorkerPool next = tiny(recorder).workers(2).start();
        try (next) {
            for (ShardReport shard : old.halt(PATIENCE).shards()) {
                shard.unprocessedFrames().forEach(frame -> next.submit(next.key(frame.key()), frame));
            }
        }
        assertOneOfEachKind(next);
    }

    @Test
    void theTryFormNamesTheShardsThatItMissed() {
        var missed = new BitSet();
        missed.set(40);
        try (ThreadlessPool pool = tiny(recorder).workers(3).startThreadless()) {
            while (pool.trySubmit(pool.keyForShard(1), Payloads.of(0, Payloads.SMALL))) {
                // It fills that ring.
            }
            assertThat(pool.trySubmitToAll("mark", "BTC", Payloads.of(1), 0, missed))
                    .isFalse();
            assertThat(missed.stream()).containsExactly(1);
            pool.drain();
            assertThat(pool.trySubmitToAll("mark", "BTC", Payloads.of(2), 0, missed))
                    .isTrue();
            assertThat(missed.stream()).isEmpty();
            pool.close();
            assertThat(pool.trySubmitToAll("mark", "BTC", Payloads.of(3), 0, missed))
                    .isFalse();
            assertThat(missed.stream()).containsExactly(0, 1, 2);
        }
        assertThat(recorder.deliveries())
                .filteredOn(delivery -> delivery.id() > 0)
                .extracting(Recorder.Delivery::id, delivery -> delivery.key().shard())
                .containsExactlyInAnyOrder(tuple(1L, 0), tuple(1L, 2), tuple(2L, 0), tuple(2L, 1), tuple(2L, 2));
    }

    @Test
    void keysForAllShardsAreApartFromRoutedOnes() {
        try (ThreadlessPool pool = tiny(recorder).workers(2).maxKeys(4).startThreadless()) {
            Key forShard = pool.keyForShard(1, "mark", "BTC");
            Key routed = pool.key("mark", "BTC");
            Key retired = anyKey(pool);
            pool.retire(retired);
            pool.keyForShard(0);

            assertThat(forShard)
                    .extracting(Key::feed, Key::shard, Key::isLabelled, Key::isRouted)
                    .containsExactly("mark", 1, true, false);
            assertThat(pool.keys()).containsExactly(routed);
            assertThatIllegalArgumentException().isThrownBy(() -> pool.retire(forShard));
            assertThatIllegalStateException()
                    .isThrownBy(() -> pool.keyForShard(0, "mark", "ETH"))
                    .withMessageContaining("maxKeys");
        }
    }

    @Test
    void theChecksumIsTheJdksOverThePayloadAlone() {
        List<Boolean> matches = new ArrayList<>();
        FrameHandler handler = frame -> {
            var expected = new CRC32C();
            expected.update(frame.toByteArray());
            matches.add(frame.crc32c() == (int) expected.getValue());
        };
        try (ThreadlessPool pool = tiny(handler).conflatedFeeds(1024, "ticker").startThreadless()) {
            var random = new Random(5);
            for (int i = 0; i < 200; i++) {
                byte[] bytes = new byte[i == 0 ? 0 : random.nextInt(1024)];
                random.nextBytes(bytes);
                pool.submit(i % 2 == 0 ? "trades" : "ticker", "S" + i, bytes);
                pool.drain();
            }
        }
        assertThat(matches).hasSize(200).containsOnly(true);
    }

    @Test
    void noneOfItAllocates() {
        byte[] bytes = Payloads.of(0, 32);
        var missed = new BitSet();
        long[] sum = new long[1];
        try (ThreadlessPool next = tiny(frame -> sum[0] += frame.crc32c()).startThreadless();
                ThreadlessPool pool =
                        tiny(frame -> next.submit(next.key(frame.key()), frame)).startThreadless();
                Producer producer = pool.newProducer()) {
            Key key = anyKey(pool);
            long least = Long.MAX_VALUE;
            for (int round = 0; round < 20 && least > 0; round++) {
                long before = Allocations.bytesOf(Thread.currentThread());
                for (int i = 0; i < 500; i++) {
                    pool.submit(key, bytes, 0, bytes.length, 1);
                    pool.submitToAll("mark", "BTC", bytes, 2);
                    pool.trySubmitToAll("mark", "BTC", bytes, 3, missed);
                    producer.claimUnit(key, 2, 8).next().commit();
                    pool.drain();
                    next.drain();
                }
                least = Math.min(least, Allocations.bytesOf(Thread.currentThread()) - before);
            }
            assertThat(least).isZero();
            assertThat(next.metrics().processed()).isEqualTo(pool.metrics().processed());
        }
    }
}
