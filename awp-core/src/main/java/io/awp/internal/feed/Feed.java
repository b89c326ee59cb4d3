package io.awp.internal.feed;

import io.awp.internal.routing.InternedKey;
import io.awp.internal.shard.Publication;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one feed. It copies a run of records out of the file, and checks and sends only that copy.
 *
 * <p>The {@link FeedDirectory} makes it, and the worker owns it from then until it {@link #isOver}.
 */
final class Feed {
    /** A run ends with the record that passes this size. */
    private static final int RUN_BYTES = 8 << 10;

    /** The most frames that are sent between two stores of the progress. */
    private static final int MAX_IN_DOUBT = 256;

    /** Why the worker has let go of a feed. */
    enum End {
        /** The writer has closed it, and all its frames are taken. */
        FINISHED,
        /** The writer has died, and all its frames are taken. */
        ORPHANED,
        REFUSED,
        /** The pool has stopped, and the file waits for the next. */
        LEFT
    }

    private final FeedFile file;
    private final FeedKeys keys;
    private final Publication[] publications;
    private final int origin;
    private final int maxPayload;
    private final int mask;

    private byte[] run = new byte[2 * RUN_BYTES];
    private int runIndex;
    private int runEnd;

    /** The position of the next record. */
    private int head;

    /** The origin's count of frames at the head, and of those that the shards have had. */
    private int count;

    private int arrived;

    private volatile boolean writerGone;
    private volatile @Nullable IOException objection;
    private volatile @Nullable End end;
    private @Nullable Throwable cause;

    Feed(FeedFile file, FeedKeys keys, Publication[] publications, int maxPayload, int origin, int arrived) {
        this.file = file;
        this.keys = keys;
        this.publications = publications;
        this.origin = origin;
        this.arrived = arrived;
        this.maxPayload = Math.min(maxPayload, file.capacity() / 4);
        this.mask = file.capacity() - 1;
    }

    /** Goes on from the file's progress. A file that was not bound has no frames in doubt, and gets the binding. */
    void attach(boolean wasBound, long binding) {
        try {
            long progress = file.load(FeedFormat.PROGRESS);
            head = (int) progress;
            count = wasBound ? (int) (progress >>> 32) : arrived;
            if (head % FeedFormat.CELL != 0 || file.load(FeedFormat.REFUSED) != 0) {
                throw new BadFeedException("its header is damaged, or it has been refused before");
            }
            if (Integer.compareUnsigned(arrived - count, MAX_IN_DOUBT) > 0) {
                throw new BadFeedException("it does not agree with the journal on how many frames have been taken");
            }
            storeProgress();
            file.store(FeedFormat.BINDING, binding);
        } catch (IOException | InternalError e) {
            refuse(e);
        }
    }

    /** Passes up to so many records, and returns how many. */
    int poll(int limit) {
        int records = 0;
        try {
            // This is read first, so that an empty ring then means that nothing more can come.
            boolean last = writerGone;
            IOException found = objection;
            if (found != null) {
                throw found;
            }
            if (runIndex == runEnd && !copyRun()) {
                if (last) {
                    end = file.load(FeedFormat.ENDED) != 0 ? End.FINISHED : End.ORPHANED;
                }
                return 0;
            }
            int most = Math.min(limit, MAX_IN_DOUBT);
            while (records < most && runIndex < runEnd && passRecord()) {
                records++;
            }
            if (records > 0) {
                storeProgress();
            }
        } catch (IOException | RuntimeException | InternalError e) {
            refuse(e);
        }
        return records;
    }

    /** Returns false if no record is committed. The words that it reads here decide only how much it copies. */
    private boolean copyRun() throws BadFeedException {
        int start = FeedFormat.RING + (head & mask);
        int room = file.capacity() - (head & mask);
        int bytes = 0;
        while (bytes < Math.min(room, RUN_BYTES)) {
            long word = file.peek(start + bytes);
            if (word == 0) {
                break;
            }
            if (FeedFormat.kind(word) != FeedFormat.FRAME || !fits(word, room - bytes)) {
                bytes += FeedFormat.CELL;
                break;
            }
            bytes += FeedFormat.span(word);
        }
        if (bytes + Long.BYTES > run.length) {
            run = new byte[bytes + RUN_BYTES];
        }
        // The copy covers the word that ended the run, since one that could not be read may look empty.
        file.copy(start, run, bytes + Long.BYTES);
        runIndex = 0;
        runEnd = bytes;
        return bytes > 0;
    }

    private boolean fits(long word, int room) {
        return FeedFormat.length(word) <= maxPayload && FeedFormat.span(word) <= room;
    }

    /** Returns false if the next record must wait for its shard. */
    private boolean passRecord() throws IOException {
        long word = FeedFile.longAt(run, runIndex);
        int kind = FeedFormat.kind(word);
        int length = FeedFormat.length(word);
        boolean inPlace = FeedFormat.position(word) == head;
        if (inPlace && kind == FeedFormat.WRAP && length == 0) {
            head = (head | mask) + 1;
            runIndex = runEnd;
            return true;
        }
        if (!inPlace || kind != FeedFormat.FRAME || !fits(word, runEnd - runIndex)) {
            throw new BadFeedException(
                    inPlace && kind == FeedFormat.FRAME && length > maxPayload
                            ? "a frame has " + length + " bytes, over the limit of " + maxPayload
                                    + ", which is a quarter of its own ring or of ringBytes"
                            : "the record at position " + Integer.toUnsignedString(head) + " is damaged");
        }
        if (count == arrived) {
            if (!send(length)) {
                return false;
            }
            arrived++;
        }
        count++;
        head += FeedFormat.span(word);
        runIndex += FeedFormat.span(word);
        return true;
    }

    private boolean send(int length) throws IOException {
        long keyAndFlags = FeedFile.longAt(run, runIndex + FeedFormat.KEY);
        InternedKey key = keys.get((int) keyAndFlags);
        Publication to = publications[key.shard()];
        to.requireFits(key, length);
        return to.tryFeed(key, run, runIndex + FeedFormat.CELL, length, (int) (keyAndFlags >>> 32), origin);
    }

    private void storeProgress() throws BadFeedException {
        file.store(FeedFormat.PROGRESS, (long) count << 32 | Integer.toUnsignedLong(head));
    }

    private void refuse(Throwable why) {
        cause = why instanceof InternalError ? FeedFile.cutShort() : why;
        end = End.REFUSED;
    }

    /** Lets go at the pool's end. With no frame in doubt, the file is unbound, so that any pool can go on with it. */
    void leave() {
        try {
            if (count == arrived) {
                file.store(FeedFormat.BINDING, 0);
            }
            end = End.LEFT;
        } catch (IOException | InternalError e) {
            refuse(e);
        }
    }

    boolean isOver() {
        return end != null;
    }

    // The directory's side.

    void writerHasGone() {
        writerGone = true;
    }

    /** Has the worker refuse the feed. */
    void object(IOException why) {
        objection = why;
    }

    @Nullable
    End end() {
        return end;
    }

    @Nullable
    Throwable cause() {
        return cause;
    }

    int origin() {
        return origin;
    }

    int arrived() {
        return arrived;
    }

    FeedFile file() {
        return file;
    }
}
