package io.awp.journal;

import static io.awp.testing.Await.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import io.awp.testing.Await;
import io.awp.testing.Background;
import io.awp.testing.Ids;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import io.awp.testing.Stalls;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reading a journal while it is written. */
class FollowerTest {
    @TempDir
    Path directory;

    private final List<Long> seen = new ArrayList<>();

    private WorkerPool.Builder recording() {
        return Pools.tiny(frame -> {}).listener(event -> {}).recordTo(directory);
    }

    private int poll(JournalFollower follower) {
        return follower.poll(call -> call.frame().ifPresent(frame -> seen.add(Payloads.idOf(frame))));
    }

    private void catchUp(JournalFollower follower) {
        while (poll(follower) > 0) {
            // Each poll takes some more.
        }
    }

    private static void send(WorkerPool pool, long from, long to) {
        LongStream.range(from, to)
                .forEach(id -> pool.submit(pool.keyForShard((int) (id % pool.shardCount())), Payloads.of(id)));
        assertThat(pool.awaitHandled(PATIENCE)).isTrue();
    }

    @Test
    void itSeesEachCallOnceAndInOrderAcrossSegmentsAndResumedRuns() {
        WorkerPool.Builder service =
                Pools.tiny(frame -> {}).workers(2).resumeFrom(directory).snapshotEvery(1);
        service.start().close();
        try (JournalFollower follower = Journal.follow(directory)) {
            var feed = Background.run(
                    "feed",
                    () -> LongStream.range(0, 4).forEach(run -> {
                        try (WorkerPool pool = service.start()) {
                            send(pool, run * 2_000, (run + 1) * 2_000);
                        }
                    }));
            Await.until("all frames are seen", () -> poll(follower) == 0 && seen.size() >= 8_000);
            feed.join();
            catchUp(follower);
        }
        assertThat(seen).hasSize(8_000);
        Ids.assertEachSourceInOrder(seen, 2);
    }

    @Test
    void aSavedPositionAndATimeEachLeadToTheirCall() {
        try (WorkerPool pool = recording().recordLimit(4 << 20).start()) {
            send(pool, 0, 8_000);
            Stalls.letPass(Duration.ofMillis(3));
            Instant between = Instant.now();
            Stalls.letPass(Duration.ofMillis(3));
            send(pool, 8_000, 8_010);
            String[] saved = new String[1];
            try (JournalFollower follower = Journal.follow(directory)) {
                follower.seek(between);
                follower.poll(call -> call.frame().ifPresent(frame -> {
                    assertThat(call.time()).isBetween(between, Instant.now().plusMillis(1));
                    seen.add(Payloads.idOf(frame));
                    saved[0] = Payloads.idOf(frame) == 8_007 ? follower.position() : saved[0];
                }));
                assertThat(seen).hasSize(10).startsWith(8_000L);
            }
            seen.clear();
            try (JournalFollower follower = Journal.follow(directory)) {
                follower.seek(saved[0]);
                catchUp(follower);
                assertThat(seen).containsExactly(8_008L, 8_009L);
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> follower.seek("1f:128"))
                        .withMessageContaining("no position");
            }
        }
    }

    @Test
    void eachFramesTimeIsItsOwnThoughSlowCallsShareABatch() {
        List<Instant> began = new ArrayList<>();
        try (ThreadlessPool pool = recording()
                .handler(frame -> {
                    began.add(Instant.now());
                    Stalls.letPass(Duration.ofMillis(5));
                })
                .startThreadless()) {
            Pools.submitIds(pool, Pools.anyKey(pool), 4);
        }
        List<Instant> recorded = new ArrayList<>();
        try (JournalFollower follower = Journal.follow(directory)) {
            follower.poll(call -> call.frame().ifPresent(frame -> recorded.add(call.time())));
        }
        assertThat(recorded).hasSize(4);
        for (int i = 1; i < 4; i++) {
            assertThat(recorded.get(i))
                    .isBetween(began.get(i - 1).plusMillis(4), began.get(i).plusMillis(1));
        }
    }

    @Test
    void oneThatIsOvertakenIsToldSoAndNeverSeesOtherBytes() {
        try (WorkerPool pool = recording().recordLimit(96 * 1024).start();
                JournalFollower follower = Journal.follow(directory)) {
            send(pool, 0, 10);
            catchUp(follower);
            String position = follower.position();
            send(pool, 10, 5_000);

            assertThatThrownBy(() -> catchUp(follower))
                    .isInstanceOf(JournalException.class)
                    .hasMessageContaining("overtaken");
            assertThatThrownBy(() -> follower.seek(position)).isInstanceOf(JournalException.class);
            Ids.assertInOrder(seen, seen.size());

            follower.seek(Instant.EPOCH);
            catchUp(follower);
            assertThat(seen).isSorted().endsWith(4_999L);
        }
    }

    @Test
    void itReadsAJournalOfTheFirstFormatAndRefusesUseAfterItsClose() {
        JournalFollower follower = Journal.follow(Fixtures.path("clean"));

        assertThat(follower.poll(call -> assertThat(call.shard()).isZero())).isEqualTo(8);
        follower.close();
        assertThatIllegalStateException().isThrownBy(() -> poll(follower)).withMessageContaining("closed");
    }
}
