package io.awp.internal.recording;

import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingFooter;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.shard.ShardMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One shard's rings and slabs, in files. */
final class MappedMemory implements ShardMemory {
    private final Recording recording;
    private final RunDirectory directory;
    private final int shard;

    // Guarded by this object's monitor.
    private final List<Mapped> rings = new ArrayList<>();
    private final List<Path> slabs = new ArrayList<>();
    private long ringsMade;

    private long firstSlab;
    private Start start = new Start(0, 0, List.of());

    private record Mapped(Path path, ByteBuffer memory) {}

    MappedMemory(Recording recording, RunDirectory directory, int shard) {
        this.recording = recording;
        this.directory = directory;
        this.shard = shard;
    }

    /** It comes before the shard is made. */
    synchronized void inherit(Inheritance earlier) {
        start = earlier.start();
        firstSlab = earlier.place().generation() * RunFormat.SLABS_PER_GENERATION;
        int spent = earlier.rings().size() - start.rings().size();
        for (long number : earlier.rings()) {
            ByteBuffer memory = rings.size() < spent
                    ? ByteBuffer.allocate(0)
                    : start.rings().get(rings.size() - spent).memory();
            rings.add(new Mapped(directory.pathOf(FileHeader.Kind.RING, shard, number), memory));
            ringsMade = number + 1;
        }
    }

    @Override
    public synchronized Start start() {
        return start;
    }

    @Override
    public boolean outlivesProcess() {
        return true;
    }

    @Override
    public synchronized ByteBuffer allocateRing(int capacity) {
        Mapped ring = map(FileHeader.Kind.RING, capacity, ringsMade++, RingMemory.size(capacity));
        if (ring == null) {
            return DIRECT.allocateRing(capacity);
        }
        rings.add(ring);
        recording.wakeKeeper();
        return ring.memory();
    }

    @Override
    public synchronized ByteBuffer allocateSlab(int capacity, int cellBytes) {
        Mapped slab = map(FileHeader.Kind.SLAB, cellBytes, firstSlab + slabs.size(), capacity + cellBytes);
        if (slab == null) {
            return DIRECT.allocateSlab(capacity, cellBytes);
        }
        slabs.add(slab.path());
        return slab.memory();
    }

    /** Returns null if the pool goes on unrecorded, and throws if it does not. */
    private @Nullable Mapped map(FileHeader.Kind kind, int unit, long number, int size) {
        try {
            if (recording.isActive()) {
                MappedFile file = directory.create(
                        directory.header(kind, shard, unit, number),
                        0,
                        FileHeader.PAGE + size,
                        kind == FileHeader.Kind.RING ? RingFooter::clear : bytes -> {});
                return new Mapped(
                        file.path(), file.bytes().slice(FileHeader.PAGE, size).order(ByteOrder.LITTLE_ENDIAN));
            }
        } catch (IOException e) {
            recording.fail(shard, e);
        }
        recording.requireOpen(shard);
        return null;
    }

    /** Deletes the rings from before the one that the worker reads. */
    @SuppressWarnings("ReferenceEquality") // Buffers are equal by content.
    synchronized void dropRingsBefore(Ring first) throws IOException {
        if (rings.size() > 1
                && rings.stream()
                        .anyMatch(ring -> ring.memory() == first.region().buffer())) {
            while (rings.get(0).memory() != first.region().buffer()) {
                Files.deleteIfExists(rings.remove(0).path());
            }
        }
    }

    /** The mappings stay valid, for a producer that is late. So each file is emptied, or it would keep its space. */
    synchronized void deleteAll() throws IOException {
        for (Path file :
                Stream.concat(rings.stream().map(Mapped::path), slabs.stream()).toList()) {
            if (Files.exists(file)) {
                FileAccess.open(
                        file,
                        channel -> {
                            Files.deleteIfExists(file);
                            long size = channel.size();
                            return FileAccess.write(channel.truncate(0), size - 1, ByteBuffer.allocate(1));
                        },
                        StandardOpenOption.WRITE);
            }
        }
    }
}
