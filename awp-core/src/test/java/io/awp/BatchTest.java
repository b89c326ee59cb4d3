package io.awp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.awp.testing.Allocations;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Gate;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Recorder;
import io.awp.testing.Shutdowns;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.agrona.ExpandableArrayBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Frames of many keys that are gathered, and sent with one reservation for each shard. */
class BatchTest {
    /** Several rings' worth. */
    private static final int MANY = 600;

    private final Recorder recorder = new Recorder();

    @ParameterizedTest
    @ValueSource(ints = {1, 7, MANY})
    void eachShardGetsItsFramesInOrderWhateverTheSizeOfABatch(int size) {
        WorkerPool pool = Pools.tiny(recorder).workers(3).start();
        try (pool;
                Producer producer = pool.newProducer()) {
            for (int first = 0; first < MANY; first += size) {
                try (Batch batch = producer.batch()) {
                    for (int id = first; id < Math.min(first + size, MANY); id++) {
                        batch.submit(pool.key("trades", "S" + id % 11), Payloads.of(id));
                    }
                }
                assertThat(pool.metrics().submitted()).isEqualTo(Math.min(first + size, MANY));
            }
        }

        assertThat(recorder.ids()).containsExactlyInAnyOrderElementsOf(ids(0, MANY));
        assertThat(recorder.deliveries()).allMatch(frame -> frame.key().symbol().equals("S" + frame.id() % 11));
        for (int shard = 0; shard < 3; shard++) {
            List<Recorder.Delivery> frames = deliveriesOn(shard);
            assertThat(frames).map(Recorder.Delivery::id).isNotEmpty().isSorted();
            assertThat(frames).map(Recorder.Delivery::sequence).isEqualTo(ids(0, frames.size()));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"trades", "quotes"})
    void everyFormOfSubmitCopiesItsBytesAndFlags(String feed) {
        try (ThreadlessPool pool =
                        Pools.tiny(recorder).conflatedFeeds(256, "quotes").startThreadless();
                Producer producer = pool.newProducer()) {
            try (Batch batch = producer.batch()) {
                batch.submit(pool.key(feed, "0"), keptFrame());
                byte[] reused = Payloads.of(1);
                batch.submit(pool.key(feed, "1"), reused);
                reused[9]++;
                batch.submit(pool.key(feed, "2"), padded(2), 3, Payloads.lengthFor(2));
                batch.submit(pool.key(feed, "3"), padded(3), 3, Payloads.lengthFor(3), 33);
                ByteBuffer buffer = ByteBuffer.wrap(padded(4), 3, Payloads.lengthFor(4));
                batch.submit(pool.key(feed, "4"), buffer);
                assertThat(buffer.position()).isEqualTo(3);
                var agrona = new ExpandableArrayBuffer();
                agrona.putBytes(0, padded(5));
                batch.submit(pool.key(feed, "5"), agrona, 3, Payloads.lengthFor(5));
            }
        }

        assertThat(recorder.ids()).isEqualTo(ids(0, 6));
        assertThat(recorder.deliveries()).map(Recorder.Delivery::flags).containsExactly(100, 0, 0, 33, 0, 0);
    }

    @Test
    void onlyCommittedClaimsAreSent() {
        WorkerPool pool = Pools.tiny(recorder).start();
        try (pool;
                Producer producer = pool.newProducer()) {
            Key key = Pools.anyKey(pool);
            try (Batch batch = producer.batch()) {
                Payloads.write(batch.claim(key, 40), 90).abort();
                Payloads.write(batch.claim(key, 24), 0).flags(7).commit();
                try (Claim claim = batch.claim(key, 200)) {
                    Payloads.write(claim, 91);
                }
                batch.claim(key, 300).putBytes(0, Payloads.of(1, 20), 0, 20).commit(20);
                batch.submit(key, Payloads.of(2));
                Payloads.write(batch.claim(key, 64), 92);
            }
            pool.submit(key, Payloads.of(3));
        }

        assertThat(recorder.ids()).isEqualTo(ids(0, 4));
        assertThat(recorder.deliveries()).map(Recorder.Delivery::sequence).isEqualTo(ids(0, 4));
        assertThat(recorder.deliveries()).map(Recorder.Delivery::flags).containsExactly(7, 0, 0, 0);
        Shutdowns.assertCounts(pool.shutdown(Await.PATIENCE), 4, 0, 0);
    }

    @ParameterizedTest
    @ValueSource(ints = {Pools.TINY_RING, 1 << 17})
    void theLargestFramesMixWithSmallOnes(int ringBytes) {
        try (WorkerPool pool = Pools.tiny(recorder)
                        .ringBytes(ringBytes)
                        .timestamps(true)
                        .start();
                Producer producer = pool.newProducer();
                Batch batch = producer.batch()) {
            for (int id = 0; id < 60; id++) {
                int length = id % 3 == 2 ? pool.maxPayloadBytes() : Payloads.lengthFor(id);
                batch.submit(Pools.anyKey(pool), Payloads.of(id, length));
            }
        }

        assertThat(recorder.ids()).isEqualTo(ids(0, 60));
    }

    @ParameterizedTest
    @EnumSource(RingMode.class)
    void eachProducersFramesKeepTheirOrderBesideSingleSubmits(RingMode mode) {
        int producers = mode == RingMode.MPSC || mode == RingMode.MPMC ? 3 : 1;
        int frames = 3_000;
        try (WorkerPool pool = Pools.tiny(recorder).ringMode(mode).start()) {
            Background.runMany("feed", producers, index -> {
                        Key key = pool.key("trades", "S" + index);
                        try (Producer producer = pool.newProducer()) {
                            for (int id = 0; id < frames; ) {
                                try (Batch batch = producer.batch()) {
                                    for (int i = 0; i < 9; i++) {
                                        batch.submit(key, Payloads.of(id++));
                                    }
                                }
                                pool.submit(key, Payloads.of(id++));
                            }
                        }
                    })
                    .forEach(Background::join);
        }

        for (int index = 0; index < producers; index++) {
            assertThat(idsOf("S" + index)).isEqualTo(ids(0, frames));
        }
    }

    @Test
    void aConflatedKeyKeepsItsLastCommittedFrame() {
        try (ThreadlessPool pool =
                        Pools.tiny(recorder).conflatedFeeds(256, "quotes").startThreadless();
                Producer producer = pool.newProducer();
                Batch batch = producer.batch()) {
            Key quote = pool.key("quotes", "BTC");
            batch.submit(pool.key("trades", "ETH"), Payloads.of(0));
            batch.submit(quote, Payloads.of(1));
            Payloads.write(batch.claim(quote, 32), 2).commit();
            batch.submit(pool.key("trades", "ETH"), Payloads.of(3));
            Payloads.write(batch.claim(quote, 32), 4);
        }

        assertThat(idsOf("BTC")).containsExactly(2L);
        assertThat(idsOf("ETH")).containsExactly(0L, 3L);
    }

    @Test
    void aBatchWaitsForRoom() {
        var gate = new Gate(recorder);
        try (WorkerPool pool = Shutdowns.quiet(gate).start();
                gate) {
            int next = Pools.fill(pool, Pools.anyKey(pool), gate);
            Background<Object> feed =
                    Background.run("feed", () -> sendBatch(pool, next, MANY)).awaitParked();

            gate.open();

            feed.join();
        }
        assertThat(recorder.ids()).isEqualTo(ids(0, MANY));
    }

    @Test
    void anOpenBatchWithAnOpenClaimHoldsUpNobody() {
        try (WorkerPool pool = Pools.tiny(recorder).start();
                Producer producer = pool.newProducer();
                Batch batch = producer.batch()) {
            Key key = Pools.anyKey(pool);
            batch.submit(key, Payloads.of(MANY));
            Claim claim = batch.claim(key, 32);

            Background.run("other", () -> Pools.submitIds(pool, key, MANY)).join();
            assertThat(pool.awaitHandled(Await.PATIENCE)).isTrue();

            Payloads.write(claim, MANY + 1).commit();
        }
        assertThat(recorder.ids()).isEqualTo(ids(0, MANY + 2));
    }

    @Test
    void aShutdownDoesNotWaitForAnOpenBatchWhoseFramesCanGoElsewhere() {
        WorkerPool pool = Pools.tiny(frame -> {}).conflatedFeeds(256, "quotes").start();
        RejectedBatchException refusal;
        try (Producer producer = pool.newProducer()) {
            Batch batch = producer.batch();
            batch.submit(pool.key("trades", "BTC"), Payloads.of(0), 0, Payloads.lengthFor(0), 5);
            Claim claim = batch.claim(pool.key("trades", "BTC"), 32);
            assertThat(Background.call("closer", () -> pool.shutdown(Await.PATIENCE))
                            .join()
                            .isClean())
                    .isTrue();
            Payloads.write(claim, 1).commit();
            batch.submit(pool.key("quotes", "ETH"), Payloads.of(2));
            Payloads.write(batch.claim(pool.key("quotes", "SOL"), 32), 3).commit();

            refusal = refusalOf(batch::close);
        }

        assertThat(reasonOf(refusal)).isEqualTo(RejectedException.Reason.CLOSED);
        try (WorkerPool next = Pools.tiny(recorder).start()) {
            refusal.frames().forEach(frame -> next.submit(next.key(frame.key()), frame));
        }
        assertThat(idsOf("BTC")).containsExactly(0L, 1L);
        assertThat(idsOf("ETH")).containsExactly(2L);
        assertThat(idsOf("SOL")).containsExactly(3L);
        assertThat(recorder.deliveries()).allMatch(frame -> frame.flags() == (frame.id() == 0 ? 5 : 0));
    }

    @Test
    void onlyTheFramesOfAFailedShardAreRefusedAndNoLaterOneOvertakesThem() {
        var events = new EventLog();
        WorkerPool.Builder builder = Shutdowns.quiet(frame -> {
            if (frame.length() == 0) {
                throw new IllegalArgumentException("an empty order");
            }
            recorder.onFrame(frame);
        });
        try (WorkerPool pool = builder.workers(2)
                        .errorPolicy(ErrorPolicy.FAIL_SHARD)
                        .listener(events)
                        .start();
                Producer producer = pool.newProducer()) {
            pool.submit(pool.keyForShard(1), new byte[0]);
            events.await(PoolEvent.Kind.SHARD_FAILURE);
            Batch batch = producer.batch();
            for (int id = 0; id < MANY; id++) {
                batch.submit(pool.keyForShard(id % 2), Payloads.of(id));
                if (id == MANY / 2) {
                    pool.skip(1);
                }
            }

            RejectedBatchException refusal = refusalOf(batch::close);

            try (Batch again = producer.batch()) {
                refusal.frames().forEach(frame -> again.submit(frame.key(), frame));
            }
            assertThat(reasonOf(refusal)).isEqualTo(RejectedException.Reason.SHARD_FAILED);
            assertThat(refusedIds(refusal))
                    .isEqualTo(ids(0, MANY).stream().filter(id -> id % 2 == 1).toList());
        }
        assertThat(recorder.ids()).containsExactlyInAnyOrderElementsOf(ids(0, MANY));
        assertThat(deliveriesOn(1)).map(Recorder.Delivery::id).isSorted();
    }

    @Test
    void aRetiredKeysFramesAreRefusedEvenIfAnotherKeyHasTakenItsId() {
        try (ThreadlessPool pool = Pools.tiny(recorder).maxKeys(2).startThreadless();
                Producer producer = pool.newProducer()) {
            Key retired = pool.key("trades", "OLD");
            Batch batch = producer.batch();
            batch.submit(retired, Payloads.of(0));
            batch.submit(pool.key("trades", "BTC"), Payloads.of(1));
            pool.retire(retired);
            pool.drain();
            Key heir = pool.key("trades", "NEW");
            assertThat(heir.id()).isEqualTo(retired.id());
            batch.submit(heir, Payloads.of(2));
            batch.submit(retired, Payloads.of(3));
            batch.submit(heir, Payloads.of(4));

            RejectedBatchException refusal = refusalOf(batch::close);

            assertThat(refusal).hasCauseInstanceOf(RetiredKeyException.class);
            assertThat(refusedIds(refusal)).containsExactly(0L, 3L);
            assertThat(refusal.frames()).map(Frame::key).containsOnly(retired);
        }
        assertThat(recorder.ids()).containsExactly(1L, 2L, 4L);
        assertThat(idsOf("NEW")).containsExactly(2L, 4L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"INTERRUPTED", "CLOSED"})
    void aBatchThatIsCutShortRefusesExactlyTheFramesThatItDidNotSend(RejectedException.Reason reason) {
        var gate = new Gate(recorder);
        RejectedBatchException refusal;
        try (WorkerPool pool = Shutdowns.quiet(gate).start();
                gate) {
            Background<RejectedBatchException> feed = Background.call(
                            "feed", () -> refusalOf(() -> sendBatch(pool, 0, MANY)))
                    .awaitParked();
            if (reason == RejectedException.Reason.INTERRUPTED) {
                feed.thread().interrupt();
            } else {
                pool.requestShutdown(Await.PATIENCE);
            }
            refusal = feed.join();
            gate.open();
        }

        assertThat(reasonOf(refusal)).isEqualTo(reason);
        assertThat(recorder.ids()).isNotEmpty().isEqualTo(ids(0, recorder.count()));
        assertThat(refusedIds(refusal)).isEqualTo(ids(recorder.count(), MANY));
    }

    @Test
    void aWorkerThatWouldWaitForItselfIsRefused() {
        RejectedBatchException refusal;
        try (ThreadlessPool pool = Pools.tiny(recorder).startThreadless()) {
            refusal = refusalOf(() -> sendBatch(pool, 0, MANY));
        }

        assertThat(reasonOf(refusal)).isEqualTo(RejectedException.Reason.SELF_WAIT);
        assertThat(refusedIds(refusal)).isEqualTo(ids(recorder.count(), MANY));
    }

    @Test
    void eachFrameIsHandledOrRefusedInARaceWithAShutdown() {
        for (int round = 0; round < 30; round++) {
            var seen = new Recorder();
            WorkerPool pool = Pools.tiny(seen).start();
            List<Long> refused = new ArrayList<>();
            Background<Integer> feed = Background.call("feed", () -> {
                int next = 0;
                for (; refused.isEmpty(); next += 20) {
                    try {
                        sendBatch(pool, next, next + 20);
                    } catch (RejectedBatchException e) {
                        refused.addAll(refusedIds(e));
                    }
                }
                return next;
            });
            seen.awaitCount(round);

            pool.close();

            int sent = feed.join();
            assertThat(seen.ids()).isEqualTo(ids(0, seen.count()));
            assertThat(refused).isEqualTo(ids(seen.count(), sent));
        }
    }

    @Test
    void badArgumentsThrowAtOnceAndLeaveTheBatchUsable() {
        try (WorkerPool pool = Pools.tiny(recorder).conflatedFeeds(64, "quotes").start();
                ThreadlessPool other = Pools.tiny(recorder).startThreadless();
                Producer producer = pool.newProducer();
                Batch batch = producer.batch()) {
            Key key = Pools.anyKey(pool);
            batch.submit(key, Payloads.of(0));

            List<Runnable> illegal = List.of(
                    () -> batch.submit(key, new byte[Pools.LARGEST + 1]),
                    () -> batch.submit(pool.key("quotes", "BTC"), new byte[65]),
                    () -> batch.submit(Pools.anyKey(other), Payloads.of(9)),
                    () -> batch.claim(key, -1),
                    () -> batch.claim(key, Integer.MAX_VALUE));
            illegal.forEach(call -> assertThatThrownBy(call::run).isInstanceOf(IllegalArgumentException.class));
            assertThatThrownBy(() -> batch.submit(key, new byte[8], 4, 8))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            try (Claim claim = batch.claim(key, 8)) {
                assertThatThrownBy(() -> claim.putLong(1, 0)).isInstanceOf(IndexOutOfBoundsException.class);
            }

            batch.submit(key, Payloads.of(1));
        }
        assertThat(recorder.ids()).containsExactly(0L, 1L);
    }

    @Test
    void callsOutOfTurnAreRefused() {
        try (WorkerPool pool = Pools.tiny(recorder).start()) {
            Key key = Pools.anyKey(pool);
            Producer producer = pool.newProducer();
            try (Claim unused = producer.claim(key, 8)) {
                assertOutOfTurn(producer::batch);
            }

            Batch batch = producer.batch();
            assertOutOfTurn(producer::batch, () -> producer.claim(key, 8), () -> producer.claimUnit(key, 2, 8));
            Claim claim = batch.claim(key, 32);
            assertOutOfTurn(() -> batch.claim(key, 8), () -> batch.submit(key, Payloads.of(9)));
            Payloads.write(claim, 0).commit();
            assertOutOfTurn(claim::commit, () -> claim.putLong(0, 9), () -> producer.claim(key, 8));
            batch.close();
            batch.close();
            assertOutOfTurn(() -> batch.claim(key, 8), () -> batch.submit(key, Payloads.of(9)));

            Payloads.write(producer.claim(key, 32), 1).commit();
            producer.batch().submit(key, Payloads.of(2));
            producer.close();
            assertOutOfTurn(producer::batch);
        }
        assertThat(recorder.ids()).containsExactly(0L, 1L, 2L);
    }

    @Test
    void aSecondWriterOfASingleProducerShardGetsItsFramesBack() {
        try (WorkerPool pool = Pools.tiny(recorder).ringMode(RingMode.SPSC).start()) {
            Pools.submitIds(pool, Pools.anyKey(pool), 2);

            RejectedBatchException refusal = Background.call("second", () -> refusalOf(() -> sendBatch(pool, 2, 4)))
                    .join();

            assertThat(refusal).hasCauseInstanceOf(IllegalStateException.class);
            assertThat(refusedIds(refusal)).containsExactly(2L, 3L);
        }
        assertThat(recorder.ids()).containsExactly(0L, 1L);
    }

    @Test
    void aBatchAllocatesNothing() {
        try (WorkerPool pool = Pools.tiny(frame -> {})
                        .workers(2)
                        .conflatedFeeds(64, "quotes")
                        .start();
                Producer producer = pool.newProducer()) {
            Key[] keys = {pool.keyForShard(0), pool.keyForShard(1), pool.key("quotes", "BTC")};
            byte[] payload = Payloads.of(0, 40);

            long bytes = Allocations.leastBytes(Thread.currentThread(), () -> {
                for (int round = 0; round < 20; round++) {
                    try (Batch batch = producer.batch()) {
                        for (int i = 0; i < 60; i++) {
                            batch.submit(keys[i % keys.length], payload);
                            batch.claim(keys[i % keys.length], 8).putLong(0, i).commit();
                        }
                    }
                }
            });

            assertThat(bytes).isZero();
        }
    }

    private static void sendBatch(WorkerPool pool, int from, int to) {
        try (Producer producer = pool.newProducer();
                Batch batch = producer.batch()) {
            for (int id = from; id < to; id++) {
                batch.submit(Pools.anyKey(pool), Payloads.of(id));
            }
        }
    }

    /** Returns a frame that stays valid, with the id 0 and the flags 100. */
    private static Frame keptFrame() {
        ThreadlessPool pool = Pools.tiny(frame -> {}).startThreadless();
        pool.submit(Pools.anyKey(pool), Payloads.of(0), 0, Payloads.lengthFor(0), 100);
        return pool.halt(Await.PATIENCE).shards().get(0).unprocessedFrames().get(0);
    }

    /** Returns a payload with three bytes on each side. */
    private static byte[] padded(long id) {
        return ByteBuffer.allocate(Payloads.lengthFor(id) + 6)
                .put(3, Payloads.of(id))
                .array();
    }

    private static RejectedBatchException refusalOf(Runnable call) {
        RejectedBatchException refusal = catchThrowableOfType(RejectedBatchException.class, call::run);
        assertThat(refusal).as("the batch's refusal").isNotNull();
        return refusal;
    }

    private static RejectedException.Reason reasonOf(RejectedBatchException refusal) {
        return ((RejectedException) refusal.getCause()).reason();
    }

    private static List<Long> refusedIds(RejectedBatchException refusal) {
        return refusal.frames().stream().map(Payloads::idOf).toList();
    }

    private static void assertOutOfTurn(Runnable... calls) {
        for (Runnable call : calls) {
            assertThatThrownBy(call::run).isInstanceOf(IllegalStateException.class);
        }
    }

    private List<Recorder.Delivery> deliveriesOn(int shard) {
        return recorder.deliveries().stream()
                .filter(frame -> frame.key().shard() == shard)
                .toList();
    }

    private List<Long> idsOf(String symbol) {
        return recorder.deliveries().stream()
                .filter(frame -> frame.key().symbol().equals(symbol))
                .map(Recorder.Delivery::id)
                .toList();
    }

    private static List<Long> ids(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }
}
