package io.awp.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.Frame;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.WorkerPool;
import io.awp.testing.ForkedJvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Whatever its files hold, the reader ends, in little memory, with a result or a documented exception. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
class FuzzTest {
    @Test
    @Timeout(3_000)
    void theReaderTrustsNothingInAFile(@TempDir Path directory) throws Exception {
        ForkedJvm.of(Fuzzer.class)
                .flags("-Xmx24m", "-XX:MaxDirectMemorySize=16m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
                .withinSeconds(3_000)
                .run(directory.toString(), "0", System.getProperty("awp.fuzzRounds", "400"));
    }

    /** Its arguments are a directory, the first seed and the number of seeds. Each seed changes one file. */
    static final class Fuzzer {
        private static final long[] EXTREMES = {
            0,
            1,
            2,
            3,
            -1,
            -8,
            31,
            32,
            40,
            64,
            128,
            4096,
            1 << 16,
            1 << 28,
            1 << 30,
            Integer.MAX_VALUE - 63,
            Integer.MAX_VALUE,
            Integer.MIN_VALUE,
            Long.MAX_VALUE - 63,
            Long.MAX_VALUE,
            Long.MIN_VALUE
        };

        /** The start of the journal is gone; the pool went on unrecorded; the stand-in pool's rings do not fit. */
        private static final List<String> DOCUMENTED =
                List.of(" is gone", "cannot tell what was unhandled", "cannot allocate");

        private final Path directory;
        private final List<Path> files = new ArrayList<>();
        private final List<List<String>> truth;
        private int refusals;
        private int completions;

        private Fuzzer(Path directory) throws IOException {
            this.directory = directory;
            for (Path file : Fixtures.files(directory)) {
                // A file with more records is chosen more often.
                files.addAll(Collections.nCopies(
                        6 + Fixtures.records(Fixtures.read(file)).size(), file));
            }
            try (Journal journal = Journal.open(directory)) {
                this.truth = journal.shards().stream().map(Fixtures::calls).toList();
            }
        }

        public static void main(String[] args) throws IOException {
            Fuzzer died = new Fuzzer(Fixtures.copy("died", Path.of(args[0], "died")));
            Fuzzer clean = new Fuzzer(Fixtures.copy("clean", Path.of(args[0], "clean")));
            long first = Long.parseLong(args[1]);
            int seeds = Integer.parseInt(args[2]);
            for (long seed = first; seed < first + seeds; seed++) {
                try {
                    (seed % 8 == 0 ? clean : died).round(new SplittableRandom(seed));
                } catch (RuntimeException | Error e) {
                    throw new AssertionError("seed " + seed, e);
                }
            }
            // Changes that were all refused, or all harmless, would test little.
            assertThat(died.refusals).isGreaterThan(seeds / 4);
            assertThat(died.completions).isGreaterThan(seeds / 4);
        }

        private void round(SplittableRandom random) throws IOException {
            Path file = files.get(random.nextInt(files.size()));
            byte[] original = Files.readAllBytes(file);
            boolean repaired = random.nextInt(3) > 0;
            Files.write(file, mutate(Fixtures.read(file), repaired, random));
            boolean usesPool = random.nextInt(8) == 0;
            attempt(() -> exercise(repaired, usesPool));
            Files.write(file, original);
        }

        private static byte[] mutate(ByteBuffer bytes, boolean repaired, SplittableRandom random) {
            List<Integer> records = Fixtures.records(bytes);
            List<Integer> targets = records.isEmpty() ? cellsInUse(bytes) : records;
            for (int left = 1 + random.nextInt(3); left > 0; left--) {
                int target =
                        targets.isEmpty() || random.nextInt(8) == 0 ? 0 : targets.get(random.nextInt(targets.size()));
                int at = Math.min(
                        bytes.limit() - 8, target + 4 * random.nextInt(target == 0 || records.isEmpty() ? 18 : 11));
                long extreme = EXTREMES[random.nextInt(EXTREMES.length)];
                int near = at + random.nextInt(4);
                switch (random.nextInt(6)) {
                    case 0 -> bytes.put(near, (byte) (bytes.get(near) ^ (1 << random.nextInt(8))));
                    case 1 -> bytes.putInt(at, (int) extreme);
                    case 2 -> bytes.putLong(at & -8, extreme);
                    case 3 -> bytes.putInt(at, bytes.getInt(at) + random.nextInt(-16, 17));
                    // These are a record's type and detail.
                    case 4 -> bytes.put(target + 8, (byte) random.nextInt(19));
                    default -> bytes.put(target + 9, (byte) extreme);
                }
            }
            if (repaired) {
                Fixtures.repairHeader(bytes);
                records.forEach(at -> Fixtures.repairRecord(bytes, at));
            }
            int used = targets.isEmpty() ? Fixtures.FIRST_RECORD : targets.get(targets.size() - 1);
            return random.nextInt(8) == 0 ? Arrays.copyOf(bytes.array(), random.nextInt(used + 64)) : bytes.array();
        }

        private static List<Integer> cellsInUse(ByteBuffer bytes) {
            List<Integer> cells = new ArrayList<>();
            for (int at = 4096; at < bytes.limit(); at += 8) {
                if (bytes.getLong(at) != 0) {
                    cells.add(at & -64);
                }
            }
            return cells;
        }

        private void exercise(boolean repaired, boolean usesPool) {
            try (Journal journal = Journal.open(directory)) {
                for (ShardJournal shard : journal.shards()) {
                    List<String> calls = new ArrayList<>();
                    boolean ended = attempt(() -> {
                        for (RecordedCall call : shard.calls()) {
                            assertThat(call.toString()).isNotEmpty();
                            calls.add(Fixtures.describe(call));
                        }
                    });
                    if (!repaired) {
                        List<String> all = truth.get(shard.index());
                        assertThat(calls).isEqualTo(ended && !shard.isTorn() ? all : all.subList(0, calls.size()));
                    }
                    attempt(() ->
                            shard.runningCall().flatMap(RecordedCall::frame).ifPresent(Fuzzer::readAll));
                    attempt(() -> shard.unhandled().forEach(Fuzzer::readAll));
                }
                attempt(() -> journal.replay(WorkerPool.builder().handlerFactory(worker -> frame -> {
                    readAll(frame);
                    if (usesPool) {
                        assertThat(worker.pool().key("derived", "X").id()).isNotNegative();
                    }
                })));
                attempt(() -> journal.replay(WorkerPool.builder().handlerPerKey(Fuzzer::keyHandler)));
            }
        }

        private static KeyHandler keyHandler(KeyContext context) {
            return new KeyHandler() {
                @Override
                public void onFrame(Frame frame) {
                    readAll(frame);
                    context.schedule(0, context.nanoTime());
                }

                @Override
                public void onTimer(int timer, long deadlineNanos) {
                    context.schedule(timer, context.nanoTime());
                }
            };
        }

        private static void readAll(Frame frame) {
            assertThat(frame.toByteArray().length).isEqualTo(frame.length());
            assertThat(frame.key().id()).isNotNegative();
            try {
                frame.submitNanos();
            } catch (IllegalStateException e) {
                assertThat(e).hasMessageContaining("timestamps");
            }
        }

        /** Returns whether the step ran to its end. */
        private boolean attempt(Runnable step) {
            try {
                step.run();
                completions++;
                return true;
            } catch (JournalException e) {
                assertThat(e.file()).startsWithRaw(directory);
            } catch (IllegalStateException e) {
                if (DOCUMENTED.stream().noneMatch(String.valueOf(e.getMessage())::contains)) {
                    throw e;
                }
            }
            refusals++;
            return false;
        }
    }
}
