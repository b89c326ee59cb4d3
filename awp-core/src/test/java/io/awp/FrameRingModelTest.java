package io.awp;

import static io.awp.testing.Pools.LARGEST;
import static io.awp.testing.Pools.TINY_RING;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Payloads;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Runs random writes and reads on a ring and on a plain queue, and compares them after each step. */
class FrameRingModelTest {
    private static final int HANDLES = 3;

    enum Action {
        SUBMIT,
        CLAIM,
        COMMIT,
        COMMIT_FEWER,
        ABORT,
        DRAIN
    }

    record Step(Action action, int handle, int size) {}

    @Provide
    Arbitrary<List<Step>> scripts() {
        return Combinators.combine(
                        Arbitraries.of(Action.class),
                        Arbitraries.integers().between(0, HANDLES - 1),
                        Arbitraries.integers().between(0, LARGEST))
                .as(Step::new)
                .list()
                .ofMinSize(100)
                .ofMaxSize(400);
    }

    @Property(seed = "20240601", tries = 300)
    void aRingBehavesLikeAQueueOfReservations(@ForAll RingMode mode, @ForAll("scripts") List<Step> script) {
        var model = new Model(FrameRing.create(mode, TINY_RING));
        script.forEach(model::apply);
        model.finish();
    }

    /** A reservation, which is open until it has bytes or is aborted. */
    private static final class Entry {
        final int reserved;
        Claim open;
        byte[] committed;
        int flags;

        Entry(int reserved) {
            this.reserved = reserved;
        }
    }

    private static final class Model {
        private final FrameRing ring;
        private final List<FrameRing.Writer> writers;
        private final FrameRing.Reader reader;
        private final Entry[] claims = new Entry[HANDLES];
        private final Deque<Entry> queue = new ArrayDeque<>();
        private int nextId;

        Model(FrameRing ring) {
            this.ring = ring;
            writers = Stream.generate(ring::newWriter).limit(HANDLES).toList();
            reader = ring.newReader();
        }

        void apply(Step step) {
            int handle = step.handle();
            switch (step.action()) {
                case SUBMIT -> submit(handle, step.size());
                case CLAIM -> claim(handle, step.size());
                case COMMIT -> commit(handle, LARGEST);
                case COMMIT_FEWER -> commit(handle, step.size() / 4);
                case ABORT -> abort(handle);
                case DRAIN -> drain(1 + step.size() % 4);
            }
            long liveBytes = queue.stream()
                    .filter(entry -> entry.open != null || entry.committed != null)
                    .mapToLong(entry -> entry.reserved)
                    .sum();
            assertThat(ring.depthBytes()).isBetween(liveBytes, (long) TINY_RING);
        }

        void finish() {
            IntStream.range(0, HANDLES).forEach(this::abort);
            drain(Integer.MAX_VALUE);
            assertThat(ring.depthBytes()).isZero();
        }

        private void submit(int handle, int length) {
            var entry = new Entry(length);
            entry.committed = Payloads.of(nextId++, length);
            admit(entry, writers.get(handle).trySubmit(entry.committed, 0, length));
        }

        private void claim(int handle, int length) {
            if (claims[handle] == null) {
                var entry = new Entry(length);
                entry.open = writers.get(handle).tryClaim(length);
                claims[handle] = entry.open == null ? null : entry;
                admit(entry, entry.open != null);
            }
        }

        /** The layout is free to change, so a refusal only has to find the ring over half full. */
        private void admit(Entry entry, boolean accepted) {
            if (accepted) {
                queue.add(entry);
            } else {
                int mostInUse =
                        queue.stream().mapToInt(held -> held.reserved + 128).sum();
                assertThat(mostInUse).as("bytes in use at a refusal").isGreaterThan(TINY_RING / 2);
            }
        }

        private void commit(int handle, int atMost) {
            Entry entry = claims[handle];
            if (entry != null) {
                int id = nextId++;
                entry.committed = Arrays.copyOf(Payloads.of(id, entry.reserved), Math.min(atMost, entry.reserved));
                entry.flags = ~id;
                Payloads.write(entry.open, id).flags(entry.flags).commit(entry.committed.length);
                entry.open = null;
                claims[handle] = null;
            }
        }

        private void abort(int handle) {
            Entry entry = claims[handle];
            if (entry != null) {
                Payloads.write(entry.open, -1).abort();
                entry.open = null;
                claims[handle] = null;
            }
        }

        private void drain(int limit) {
            Deque<Entry> expected = new ArrayDeque<>();
            while (expected.size() < limit && !queue.isEmpty() && queue.peek().open == null) {
                Entry entry = queue.remove();
                if (entry.committed != null) {
                    expected.add(entry);
                }
            }
            int count = expected.size();
            Consumer<Payload> compare = payload -> {
                Entry entry = expected.remove();
                assertThat(payload.toByteArray()).isEqualTo(entry.committed);
                assertThat(payload.flags()).isEqualTo(entry.flags);
            };
            assertThat(reader.drain(compare, limit)).isEqualTo(count);
            assertThat(expected).isEmpty();
        }
    }
}
