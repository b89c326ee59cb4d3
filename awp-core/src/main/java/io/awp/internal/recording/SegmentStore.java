package io.awp.internal.recording;

import io.awp.PoolEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a spare segment ready for each shard, within the limit on their total, if there is one. A shard's segments start small
 * and double, so a quiet one takes little space.
 *
 * <p>A finished segment is reused, pages and all, once nobody needs it. In a pool that resumes, that is when two snapshots have followed it, and enough of the journal for a follower that is a little behind. In any other, it is when the limit has been reached and it is the oldest.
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

    /** So many finished segments may stay mapped, to be reused. The kernel allows a process about 65,000 mappings. */
    private static final int MAX_MAPPED = 4096;

    private final RunDirectory directory;
    private final Sizes sizes;
    private final boolean resumes;
    private final List<Supply> supplies = new ArrayList<>();
    private long total;
    private long finishedCount;
    private int mapped;

    /** Hears of the first overwrite, and of space that runs low. */
    private final Notices notices;

    private boolean overwriting;
    private boolean lowOnSpace;

    /** Tells the pool's listener of something about a shard's segments. */
    interface Notices {
        void post(PoolEvent.Kind kind, int shard, String text);
    }

    /** The limit on all segments, and the sizes of a shard's first and largest. */
    record Sizes(long limit, long snapshotEvery, int first, int largest) {
        /** A limit of 0 stands for none, and so does a distance between snapshots of 0. */
        static Sizes of(long limit, long snapshotEvery, int shards, int maxPayload) {
            int least = Math.max(LEAST_BYTES, BitUtil.align(JournalWriter.leastSegment(maxPayload), FileHeader.PAGE));
            long all = limit != 0 ? limit : NO_LIMIT;
            long wanted = Math.min(all / shards / USUAL_PER_SHARD, snapshotEvery == 0 ? MOST_BYTES : snapshotEvery / 4);
            int largest = Math.max(least, (int) Math.min(MOST_BYTES, wanted) & -FileHeader.PAGE);
            long each = snapshotEvery == 0
                    ? (long) LEAST_PER_SHARD * least
                    : LEAST_PER_SHARD * (Math.min(snapshotEvery, 1L << 48) + 2L * largest);
            if (limit != 0 && limit / shards < each) {
                throw new IllegalArgumentException(
                        "recordLimit is " + limit + " bytes, but must be at least " + each * shards
                                + " for " + shards + " shards with payloads of up to " + maxPayload
                                + " bytes; raise it, or lower workers"
                                + (snapshotEvery == 0 ? " or ringBytes" : " or snapshotEvery"));
            }
            return new Sizes(all, snapshotEvery, Math.min(largest, Math.max(least, FIRST_BYTES)), largest);
        }
    }

    /** A segment with its writer, which is made here so that the worker allocates nothing. */
    record Segment(MappedFile file, Records records) {}

    /** A segment that is full, with its place among all shards', and its mapping if it has kept that. */
    private record Finished(
            long number, long size, long order, @Nullable MappedFile file) {}

    /** Where one shard's worker finds its next segment. */
    static final class Supply {
        /** The store sets it, and the worker clears it once it has left the segment before. */
        volatile @Nullable Segment spare;

        /** No snapshot needs the segments before this one. It is -1 until the shard has a snapshot. */
        private volatile long neededFrom = -1;

        /** Those before this one have been free since the snapshot before, and were not reused. */
        private volatile long surplusUntil = -1;

        private final int shard;

        @SuppressWarnings("JdkObsolete") // An ArrayDeque that cannot grow, as on a full heap, loses its elements.
        private final Queue<Finished> finished = new LinkedList<>();

        private long finishedBytes;
        private long nextNumber;
        private @Nullable MappedFile current;
        private @Nullable MappedFile offered;

        private Supply(int shard) {
            this.shard = shard;
        }

        /** Frees the segments before one. One thread at a time may call it. */
        void releaseUntil(long number) {
            surplusUntil = neededFrom;
            neededFrom = number;
        }
    }

    SegmentStore(RunDirectory directory, Sizes sizes, boolean resumes, Notices notices) {
        this.notices = notices;
        this.directory = directory;
        this.sizes = sizes;
        this.resumes = resumes;
    }

    /** Adds the next shard, with its first segment as the spare. */
    Supply addShard(List<Long> inherited) throws IOException {
        Supply supply = new Supply(supplies.size());
        supplies.add(supply);
        for (long number : inherited) {
            long size = Files.size(pathOf(supply, number));
            supply.finished.add(new Finished(number, size, finishedCount++, null));
            supply.finishedBytes += size;
            supply.nextNumber = number + 1;
            total += size;
        }
        refill(supply);
        return supply;
    }

    /** Gives a spare to each shard that has none, for as long as that is wanted. */
    void refill(BooleanSupplier wanted) throws IOException {
        for (int i = 0; i < supplies.size() && wanted.getAsBoolean(); i++) {
            Supply supply = supplies.get(i);
            if (supply.spare == null) {
                refill(supply);
            }
            deleteBefore(supply, supply.surplusUntil);
        }
    }

    private void refill(Supply supply) throws IOException {
        noteTaken(supply);
        MappedFile last = supply.current;
        int size = last == null ? sizes.first() : (int) Math.min(sizes.largest(), 2L * last.size());
        MappedFile file =
                obtain(supply, directory.header(FileHeader.Kind.SEGMENT, supply.shard, 0, supply.nextNumber), size);
        Segment segment = new Segment(file, new Records(file.bytes()));
        supply.nextNumber++;
        supply.offered = file;
        supply.spare = segment;
    }

    private void noteTaken(Supply supply) {
        if (supply.spare != null || supply.offered == null) {
            return;
        }
        MappedFile full = supply.current;
        boolean reusable = resumes ? supply.neededFrom >= 0 : sizes.limit() != NO_LIMIT;
        boolean fewEnough = resumes || sizes.limit() / sizes.largest() <= MAX_MAPPED;
        boolean keepsMapping = full != null && reusable && fewEnough && mapped < MAX_MAPPED;
        if (full != null && (resumes || reusable)) {
            supply.finished.add(
                    new Finished(full.header().number(), full.size(), finishedCount++, keepsMapping ? full : null));
            supply.finishedBytes += full.size();
        }
        supply.current = supply.offered;
        supply.offered = null;
        if (keepsMapping) {
            mapped++;
        } else if (full != null) {
            full.mapping().close();
        }
    }

    /** A segment is forgotten only once it is gone. Otherwise a throw would leave it behind, and a gap after it. */
    private MappedFile obtain(Supply supply, FileHeader header, int size) throws IOException {
        for (Supply donor; (donor = donorFor(supply, size)) != null; ) {
            MappedFile oldest = donor.finished.element().file();
            if (!resumes && !overwriting) {
                overwriting = true;
                notices.post(
                        PoolEvent.Kind.RECORDING_OVERWRITE,
                        donor.shard,
                        "the journal has reached its recordLimit of " + sizes.limit() + " bytes");
            }
            if (oldest != null && oldest.size() >= size) {
                MappedFile reused = directory.recycle(oldest, header, FileHeader.BYTES);
                donor.finishedBytes -= donor.finished.remove().size();
                mapped--;
                return reused;
            }
            deleteOldest(donor);
        }
        // A pool that resumes goes over its limit rather than drop what a snapshot needs.

        watchSpace(header.shard(), size);
        MappedFile file = directory.create(header, FileHeader.BYTES, size, bytes -> {});
        total += size;
        return file;
    }

    /** Returns the shard whose oldest segment should make way for another's next, if any. */
    private @Nullable Supply donorFor(Supply taker, int size) {
        if (resumes && canGive(taker)) {
            return taker;
        }
        return total + size <= sizes.limit()
                ? null
                : supplies.stream()
                        .filter(this::canGive)
                        .min(Comparator.comparingLong(
                                supply -> supply.finished.element().order()))
                        .orElse(null);
    }

    private boolean canGive(Supply supply) {
        Finished oldest = supply.finished.peek();
        return oldest != null
                && (!resumes
                        || (oldest.number() < supply.neededFrom
                                && supply.finishedBytes - oldest.size() >= sizes.snapshotEvery()));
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

    private void deleteBefore(Supply supply, long number) throws IOException {
        while (canGive(supply) && supply.finished.element().number() < number) {
            deleteOldest(supply);
        }
    }

    private void deleteOldest(Supply supply) throws IOException {
        Files.delete(pathOf(supply, supply.finished.element().number()));
        Finished gone = supply.finished.remove();
        total -= gone.size();
        supply.finishedBytes -= gone.size();
        if (gone.file() != null) {
            gone.file().mapping().close();
            mapped--;
        }
    }

    private Path pathOf(Supply supply, long number) {
        return directory.pathOf(FileHeader.Kind.SEGMENT, supply.shard, number);
    }

    /** Throws if a segment that is being written has lost its name. */
    void requireInPlace() throws IOException {
        for (Supply supply : supplies) {
            MappedFile file = supply.current;
            if (file != null && !Files.exists(file.path())) {
                throw new IOException(file.path().getFileName() + " has been deleted or moved");
            }
        }
    }

    /** Gives back the space that is not needed, and unmaps all. No worker may write any more. */
    void close() throws IOException {
        try {
            for (Supply supply : supplies) {
                noteTaken(supply);
                deleteBefore(supply, supply.neededFrom);
                if (supply.offered != null) {
                    Files.deleteIfExists(supply.offered.path());
                }
                if (supply.current != null && Files.exists(supply.current.path())) {
                    FileAccess.truncate(
                            supply.current.path(), RunFormat.endOf(MappedFile.status(supply.current.bytes())));
                }
            }
        } finally {
            for (Supply supply : supplies) {
                Stream.concat(
                                Stream.of(supply.current, supply.offered),
                                supply.finished.stream().map(Finished::file))
                        .filter(Objects::nonNull)
                        .forEach(file -> file.mapping().close());
            }
            supplies.clear();
        }
    }
}
