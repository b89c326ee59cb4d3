package io.awp.internal.ring;

/**
 * Counts the frames ever committed to a ring by walking its headers, so that producers need keep no count.
 *
 * <p>A walk starts at the reader's last release, or at a checkpoint if that is further on. Producers that get far ahead of the
 * reader move the checkpoint along, once for each {@link #STEP_BYTES}. So no walk is much longer than that, whatever the backlog.
 */
public final class Census {
    static final int STEP_BYTES = 1 << 20;

    private final Ring ring;

    // All records below this position are finished, and hold so many frames. This object's monitor guards both.
    private long checkpoint = Long.MIN_VALUE;
    private long framesAtCheckpoint;

    Census(Ring ring) {
        this.ring = ring;
    }

    /**
     * Counts the frames below {@code end}, while the ring is in use. A reclaim moves the mark before it zeroes anything, so a
     * word is good if the mark, read after it, has not passed it. Frames behind a reservation that is not yet marked open are
     * missed.
     */
    public long countFrames(long end) {
        long position;
        long frames;
        synchronized (this) {
            position = checkpoint;
            frames = framesAtCheckpoint;
        }
        long finishedUntil = position;
        long finishedFrames = frames;
        for (long word = position < end ? ring.word(position) : Header.EMPTY; ; word = ring.word(position)) {
            long mark = ring.markBookmark();
            long reclaimed = ring.positionOf(mark);
            boolean allFinished = finishedUntil == position;
            if (reclaimed > position) {
                position = reclaimed;
                frames = ring.framesOf(mark);
                allFinished = true;
            } else if (word == Header.EMPTY) {
                break;
            } else {
                boolean refused = ring.isRefused(position);
                allFinished &= refused || Header.isReady(word);
                frames += Header.isAccepted(word) && !refused ? 1 : 0;
                position += Header.span(word);
            }
            if (allFinished) {
                finishedUntil = position;
                finishedFrames = frames;
            }
            if (position >= end) {
                break;
            }
        }
        moveCheckpoint(finishedUntil, finishedFrames);
        return frames;
    }

    private synchronized void moveCheckpoint(long position, long frames) {
        if (position > checkpoint) {
            checkpoint = position;
            framesAtCheckpoint = frames;
        }
    }
}
