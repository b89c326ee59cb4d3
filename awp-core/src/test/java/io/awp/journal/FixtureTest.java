package io.awp.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.WorkerContext;
import io.awp.WorkerPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Every release opens these recordings of the format's version 1. They must never be regenerated or edited: if a test here fails,
 * the reader has broken users' recordings. A new version of the format gets a new directory beside them.
 *
 * <p>The run "died" had handlers for each key, and its JVM halted during a call. Behind that call in the ring lie a
 * frame, a task, an aborted claim, an open claim and another frame. The run "clean" has the ticks that such handlers do
 * not get.
 */
class FixtureTest {
    private final List<String> seen = new ArrayList<>();

    @Test
    void theyHoldEveryTypeOfRecord() throws IOException {
        Set<Integer> types = new TreeSet<>();
        for (String run : List.of("died", "clean")) {
            for (Path file : Fixtures.files(Fixtures.path(run))) {
                ByteBuffer bytes = Fixtures.read(file);
                Fixtures.records(bytes).forEach(at -> types.add((int) bytes.get(at + 8)));
            }
        }

        assertThat(types)
                .containsExactlyElementsOf(IntStream.rangeClosed(1, 17).boxed().toList());
    }

    @Test
    void theRunThatDiedSaysWhereItStood() {
        try (Journal journal = Journal.open(Fixtures.path("died"))) {
            assertThat(journal.poolName()).isEqualTo("fixture");
            assertThat(journal.startedAt()).isEqualTo(Instant.ofEpochMilli(1_798_239_201_982L));
            assertThat(journal.ending()).isEqualTo(Journal.Ending.DIED);
            assertThat(journal.isCutShort()).isFalse();
            assertThat(journal.shards()).hasSize(2).noneMatch(shard -> shard.isTorn() || shard.isStartGone());
            assertThat(journal.shards().get(0).runningCall().orElseThrow())
                    .hasToString("frame 16 of trades/A, still running");
            assertThat(journal.shards().get(1).runningCall()).isEmpty();
            journal.unhandled().forEach(frame -> seen.add(Fixtures.describe(frame) + " at " + frame.submitNanos()));
        }

        assertThat(seen)
                .containsExactly(
                        "17 trades/A first 5 flags 2 at 16099814274522",
                        "19 trades/A second 6 flags 3 at 16099814928160",
                        "2 quotes/A q2 2 flags 0 at 16099815038275");
    }

    @Test
    void theRunThatDiedListsItsCalls() {
        List<String> first = new ArrayList<>(List.of(
                "FACTORY",
                "START",
                "FRAME 0 trades/A timed 5 flags 7",
                "BATCH_END",
                "TIMER trades/A",
                "CONFLATED_FRAME 0 quotes/A q0 2 flags 0",
                "BATCH_END",
                "TASK 1 trades/A",
                "BATCH_END",
                "URGENT_TASK 0 trades/A",
                "BATCH_END"));
        for (int i = 0; i < 14; i++) {
            first.addAll(List.of("FRAME " + (i + 2) + " trades/A fill" + i + " 1024 flags 0", "BATCH_END"));
        }
        first.add("FRAME 16 trades/A held 4 flags 1");

        try (Journal journal = Journal.open(Fixtures.path("died"))) {
            assertThat(Fixtures.calls(journal.shards().get(0))).isEqualTo(first);
            assertThat(journal.shards().get(1).calls())
                    .map(RecordedCall::toString)
                    .containsExactly(
                            "factory (POOL_START)",
                            "start",
                            "frame 0 of old/B, which threw",
                            "stop",
                            "factory (AFTER_ERROR)",
                            "start",
                            "frame 1 of old/B",
                            "batch end",
                            "retirement of old/B",
                            "frame 2 of n\u00e9w/B",
                            "batch end",
                            "frame 3 of (shard 1)",
                            "batch end",
                            "frame 4 of marks/all",
                            "batch end");
        }
    }

    @Test
    void theRunThatDiedReplaysAsItRan() {
        List<String> expected = new ArrayList<>(List.of(
                "new trades/A id 0 FIRST_FRAME",
                "0 trades/A timed 5 flags 7 at 16098585892140",
                "clock 1000",
                "timer 2 due 1500 clock 2000",
                "new old/B id 2 FIRST_FRAME",
                "0 old/B error 5 flags 0 at 16099388381456",
                "new old/B id 2 AFTER_ERROR",
                "1 old/B again 5 flags 0 at 16099428808179",
                "retired old/B",
                "new n\u00e9w/B id 2 FIRST_FRAME",
                "2 n\u00e9w/B reused 6 flags -1 at 16099518948397",
                "new (shard 1) id 3 FIRST_FRAME",
                "3 (shard 1)  0 flags 0 at 16099559491172",
                "new marks/all id 5 FIRST_FRAME",
                "4 marks/all mark 4 flags 0 at 16099600225412",
                "new quotes/A id 1 FIRST_FRAME",
                "0 quotes/A q0 2 flags 0 at 16099640557305"));
        for (int i = 0; i < 14; i++) {
            expected.add((i + 2) + " trades/A fill" + i + " 1024 flags 0");
        }
        expected.add("16 trades/A held 4 flags 1 at 16099813320468");

        try (Journal journal = Journal.open(Fixtures.path("died"))) {
            journal.replay(WorkerPool.builder().handlerPerKey(this::keyHandler));
        }

        assertThat(seen).isEqualTo(expected);
    }

    private KeyHandler keyHandler(KeyContext context) {
        seen.add("new " + context.key() + " id " + context.key().id() + " " + context.startReason());
        return new KeyHandler() {
            @Override
            public void onFrame(Frame frame) {
                String line = Fixtures.describe(frame);
                seen.add(line.contains("fill") ? line : line + " at " + frame.submitNanos());
                if (line.contains("timed")) {
                    seen.add("clock " + context.nanoTime());
                } else if (line.contains("error")) {
                    throw new LinkageError("as recorded");
                }
            }

            @Override
            public void onTimer(int timer, long deadlineNanos) {
                seen.add("timer " + timer + " due " + deadlineNanos + " clock " + context.nanoTime());
            }

            @Override
            public void onRetired() {
                seen.add("retired " + context.key());
            }
        };
    }

    @Test
    void theCleanRunReplaysEachHook() {
        FrameHandler handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) {
                seen.add(Fixtures.describe(frame));
            }

            @Override
            public void onStart(WorkerContext worker) {
                seen.add("start " + worker.startReason());
            }

            @Override
            public void onBatchEnd() {
                seen.add("batch end");
            }

            @Override
            public void onTick(long nowNanos) {
                seen.add("tick " + nowNanos);
            }

            @Override
            public void onStop(WorkerContext worker) {
                seen.add("stop");
            }
        };

        try (Journal journal = Journal.open(Fixtures.path("clean"))) {
            assertThat(journal.ending()).isEqualTo(Journal.Ending.CLEAN);
            assertThat(journal.unhandled()).isEmpty();
            journal.replay(WorkerPool.builder().handler(handler));
        }

        assertThat(seen)
                .containsExactly(
                        "start POOL_START",
                        "0 trades/A one 3 flags 0",
                        "batch end",
                        "tick 16100802879848",
                        "1 trades/A error 5 flags 0",
                        "batch end",
                        "stop");
    }
}
