package io.awp.internal.shard;

import io.awp.Key;
import io.awp.internal.ring.Header;
import io.awp.internal.ring.RingScan;
import io.awp.internal.routing.KeyTable;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The accepted records that a closed shard's workers never took.
 *
 * <p>Producers keep no count, so counting means a walk over the headers. That is put off until somebody asks, so that a
 * shutdown takes no longer with a large backlog. Meanwhile a late commit beyond the count aborts itself, under the same
 * lock: see {@link RingChain#wasAccepted}. The records stay in their rings, and the heap holds only a fixed-size index.
 */
public final class Backlog {
    private static final int RECORDS_PER_STEP = 1024;
    private static final int CHECKPOINTS = 1024;

    private final Object lock;
    private final List<ShardRing> rings;
    private final KeyTable keys;
    private final long firstSequence;
    private final long firstPosition;
    private final long takenHere;

    // Guarded by the lock.
    private int counting;
    private long frames;
    private long tasks;

    /** The caller holds the chain's lock. */
    Backlog(Object lock, List<ShardRing> rings, KeyTable keys, long sequenceAtStart) {
        this.lock = lock;
        this.rings = rings;
        this.keys = keys;
        ShardRing first = rings.get(0);
        this.firstSequence = first.firstSequence + first.framesTaken();
        this.takenHere = firstSequence - sequenceAtStart;
        this.firstPosition = first.cursor();
        for (int i = 0; i < rings.size(); i++) {
            ShardRing ring = rings.get(i);
            ring.end = ring.acceptedUntil();
            ring.counted = ring.cursor();
        }
    }

    /** Counts some more records. Returns false once all are counted. */
    private boolean countSome() {
        synchronized (lock) {
            for (int step = 0; step < RECORDS_PER_STEP && counting < rings.size(); step++) {
                ShardRing ring = rings.get(counting);
                if (ring.counted < ring.end) {
                    countRecord(ring);
                } else {
                    counting++;
                }
            }
            return counting < rings.size();
        }
    }

    private void countRecord(ShardRing ring) {
        long position = ring.counted;
        long word = ring.word(position);

        long next = word == Header.EMPTY ? RingScan.nextRecord(ring, position, ring.end) : position + Header.span(word);
        if (Header.state(word) == Header.TASK) {
            tasks++;
        } else if (Header.isAccepted(word)) {
            frames++;
        } else if (!Header.isReady(word) && next > position) {
            ring.voided = ring.voidedWith(position, next);
        }
        ring.counted = next;
    }

    /** It counts no further than the first record. */
    public boolean isEmpty() {
        while (true) {
            boolean more = countSome();
            synchronized (lock) {
                if (frames + tasks > 0 || !more) {
                    return frames + tasks == 0;
                }
            }
        }
    }

    private long count(boolean ofTasks) {
        while (countSome()) {
            // Each step lets a late commit have the lock.
        }
        synchronized (lock) {
            return ofTasks ? tasks : frames;
        }
    }

    public long size() {
        return count(false) + count(true);
    }

    /** The number of frames and tasks that the shard has accepted in all. */
    public long submitted() {
        return takenHere + size();
    }

    /** Returns the frames or the tasks, in order. Going through them in turn takes constant time for each. */
    public List<FrameView> records(boolean ofTasks) {
        return new Records(ofTasks);
    }

    /** Returns the first accepted record at or after a position. All must be counted, and there must be one. */
    private FrameView recordFrom(long from, long sequence) {
        for (ShardRing ring : rings) {
            long position = Math.max(from, ring.start());
            while (position < ring.end) {
                if (ring.isVoided(position)) {
                    position = ring.skipVoided(position);
                    continue;
                }
                long word = ring.word(position);
                if (Header.isAccepted(word)) {
                    Key key = keys.byId(ring.region().keyId(position));
                    Runnable task =
                            Header.state(word) == Header.TASK ? ring.notes().task(position) : null;
                    return FrameView.fixed(ring.region(), position, word, sequence, key, task);
                }
                position += Header.span(word);
            }
        }
        throw new AssertionError("the backlog has fewer records than were counted");
    }

    private final class Records extends AbstractList<FrameView> {
        private final boolean ofTasks;

        /** Every so many records, as far as they have been walked. */
        private final List<FrameView> checkpoints = new ArrayList<>();

        private @Nullable FrameView last;
        private int lastIndex = -1;

        Records(boolean ofTasks) {
            this.ofTasks = ofTasks;
        }

        @Override
        public int size() {
            return Math.toIntExact(count(ofTasks));
        }

        @Override
        public synchronized FrameView get(int index) {
            int size = size();
            Objects.checkIndex(index, size);
            int stride = size / CHECKPOINTS + 1;
            int nearest = Math.min(index / stride, checkpoints.size() - 1);
            if (nearest >= 0 && (lastIndex > index || lastIndex < nearest * stride)) {
                last = checkpoints.get(nearest);
                lastIndex = nearest * stride;
            }
            while (lastIndex < index) {
                FrameView next = after(last);
                if (lastIndex + 1 == checkpoints.size() * stride) {
                    checkpoints.add(next);
                }
                last = next;
                lastIndex++;
            }
            return Objects.requireNonNull(last);
        }

        private FrameView after(@Nullable FrameView previous) {
            FrameView record = previous;
            do {
                record = record == null
                        ? recordFrom(firstPosition, firstSequence)
                        : recordFrom(record.position() + Header.span(record.commitWord()), record.sequence() + 1);
            } while (record.task().isPresent() != ofTasks);
            return record;
        }
    }
}
