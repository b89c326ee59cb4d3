package io.awp.internal.recording;

import io.awp.PoolEvent;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a spare segment ready for each shard, within the limit on their total, if there is one. A shard's segments start small and double,
 * so a quiet one takes little space. At the limit, the segment that was finished longest ago goes.
 *
 * <p>One thread at a time may use it. A worker uses only its {@link Supply}.
 */
final class SegmentStore {
    private static final long NO_LIMIT = Long.MAX_VALUE;

    /** Space is low below a tenth of the file system, or this much if that is less. */
    private static final long LOW_SPACE_BYTES = 1L << 30;

    private static final int LEAST_BYTES = 16 * 1024;
    private static final int FIRST_BYTES = 1 << 20;
    private static final int MOST_BYTES = 16 << 20;

    /** A shard has one segment in use and one spare, and there must be room for a third. */
    private static final int LEAST_PER_SHARD = 3;

    /** The spares and the unused ends of segments then take at most a quarter of the limit. */
    private static final int USUAL_PER_SHARD = 8;

    private final RunDirectory directory;
    private final Sizes sizes;
    private final List<Supply> supplies = new ArrayList<>();

    @SuppressWarnings("JdkObsolete") // An ArrayDeque that cannot grow, as on a full heap, loses its elements.
    private final Queue<MappedFile> finished = new LinkedList<>();

    private long total;

    /** Hears of the first overwrite, and of space that runs low. */
    private final Notices notices;

    private boolean overwriting;
    private boolean lowOnSpace;

    /** Tells the pool's listener of something about a shard's segments. */
    interface Notices {
        void post(PoolEvent.Kind kind, int shard, String text);
    }

    /** The limit on all segments, and the sizes of a shard's first and largest. */
    record Sizes(long limit, int first, int largest) {
        /** A limit of 0 stands for none. */
        static Sizes of(long limit, int shards, int maxPayload) {
            int least = Math.max(LEAST_BYTES, BitUtil.align(JournalWriter.leastSegment(maxPayload), FileHeader.PAGE));
            long needed = (long) LEAST_PER_SHARD * shards * least;
            if (limit != 0 && limit < needed) {
                throw new IllegalArgumentException("recordLimit is " + limit + " bytes, but must be at least " + needed
                        + " for " + shards + " shards with payloads of up to " + maxPayload
                        + " bytes; raise it, or lower workers or ringBytes");
            }
            long all = limit != 0 ? limit : NO_LIMIT;
            int largest =
                    Math.max(least, (int) Math.min(MOST_BYTES, all / shards / USUAL_PER_SHARD) & -FileHeader.PAGE);
            return new Sizes(all, Math.min(largest, Math.max(least, FIRST_BYTES)), largest);
        }
    }

    /** A segment with its writer, which is made here so that the worker allocates nothing. */
    record Segment(MappedFile file, Records records) {}

    /** Where one shard's worker finds its next segment. */
    static final class Supply {
        /** The store sets it, and the worker clears it once it has left the segment before. */
        volatile @Nullable Segment spare;

        private final int shard;
        private @Nullable MappedFile current;
        private @Nullable MappedFile offered;

        private Supply(int shard) {
            this.shard = shard;
        }
    }

    SegmentStore(RunDirectory directory, Sizes sizes, Notices notices) {
        this.notices = notices;
        this.directory = directory;
        this.sizes = sizes;
    }

    /** Adds the next shard, with its first segment as the spare. */
    Supply addShard() throws IOException {
        Supply supply = new Supply(supplies.size());
        supplies.add(supply);
        refill(supply);
        return supply;
    }

    /** Gives a spare to each shard that has none, for as long as that is wanted. */
    void refill(BooleanSupplier wanted) throws IOException {
        for (int i = 0; i < supplies.size(); i++) {
            if (supplies.get(i).spare == null && wanted.getAsBoolean()) {
                refill(supplies.get(i));
            }
        }
    }

    private void refill(Supply supply) throws IOException {
        noteTaken(supply);
        MappedFile last = supply.current;
        int size = last == null ? sizes.first() : (int) Math.min(sizes.largest(), 2L * last.size());
        long number = last == null ? 0 : last.header.number() + 1;
        MappedFile file = obtain(directory.header(FileHeader.Kind.SEGMENT, supply.shard, 0, number), size);
        Segment segment = new Segment(file, new Records(file.bytes));
        supply.offered = file;
        supply.spare = segment;
    }

    private void noteTaken(Supply supply) {
        if (supply.spare == null && supply.offered != null) {
            // With no limit a segment is never reused, and forgetting it lets its mapping go.
            if (supply.current != null && sizes.limit() != NO_LIMIT) {
                finished.add(supply.current);
            }
            supply.current = supply.offered;
            supply.offered = null;
        }
    }

    /** The oldest is forgotten only once it is gone. Otherwise a throw would leave it behind, and a gap after it. */
    private MappedFile obtain(FileHeader header, int size) throws IOException {
        while (total + size > sizes.limit() && !finished.isEmpty()) {
            MappedFile oldest = finished.element();
            if (!overwriting) {
                overwriting = true;
                notices.post(
                        PoolEvent.Kind.RECORDING_OVERWRITE,
                        oldest.header.shard(),
                        "the journal has reached its recordLimit of " + sizes.limit() + " bytes");
            }
            if (oldest.size() >= size) {
                MappedFile reused = directory.recycle(oldest, header, FileHeader.BYTES);
                finished.remove();
                return reused;
            }
            delete(oldest);
            finished.remove();
        }
        watchSpace(header.shard(), size);
        MappedFile file = directory.create(header, FileHeader.BYTES, size);
        total += size;
        return file;
    }

    private void watchSpace(int shard, int segmentBytes) throws IOException {
        long usable = directory.fileStore().getUsableSpace();
        long enough =
                Math.max(Math.min(LOW_SPACE_BYTES, directory.fileStore().getTotalSpace() / 10), 4L * segmentBytes);
        if (usable < enough && !lowOnSpace) {
            notices.post(
                    PoolEvent.Kind.RECORDING_LOW_SPACE,
                    shard,
                    "only " + usable + " bytes are left for the journal in " + directory.path);
        }
        lowOnSpace = usable < (lowOnSpace ? 2 * enough : enough);
    }

    /** It loses its name first, so that a death leaves no empty file among the segments. */
    private void delete(MappedFile file) throws IOException {
        try (RandomAccessFile open = new RandomAccessFile(file.path.toFile(), "rw")) {
            Files.delete(file.path);
            open.setLength(0);
        }
        total -= file.size();
    }

    /** Gives back the space that was reserved and not used. No worker may write any more. */
    void trim() throws IOException {
        for (Supply supply : supplies) {
            noteTaken(supply);
            if (supply.offered != null) {
                delete(supply.offered);
            }
            if (supply.current != null) {
                supply.current.truncate(RunFormat.endOf(supply.current.status()));
            }
        }
    }
}
