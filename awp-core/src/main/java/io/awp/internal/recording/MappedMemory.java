package io.awp.internal.recording;

import io.awp.internal.ring.Ring;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.shard.ShardMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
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
    private final List<Mapping> rings = new ArrayList<>();
    private final List<Path> slabs = new ArrayList<>();
    private long ringsMade;

    private record Mapping(Path path, ByteBuffer memory) {}

    MappedMemory(Recording recording, RunDirectory directory, int shard) {
        this.recording = recording;
        this.directory = directory;
        this.shard = shard;
    }

    @Override
    public boolean outlivesProcess() {
        return true;
    }

    @Override
    public synchronized ByteBuffer allocateRing(int capacity) {
        Mapping ring = map(FileHeader.Kind.RING, capacity, ringsMade++, RingMemory.size(capacity));
        if (ring == null) {
            return DIRECT.allocateRing(capacity);
        }
        rings.add(ring);
        recording.wakeKeeper();
        return ring.memory();
    }

    @Override
    public synchronized ByteBuffer allocateSlab(int capacity, int cellBytes) {
        Mapping slab = map(FileHeader.Kind.SLAB, cellBytes, slabs.size(), capacity + cellBytes);
        if (slab == null) {
            return DIRECT.allocateSlab(capacity, cellBytes);
        }
        slabs.add(slab.path());
        return slab.memory();
    }

    /** Returns null if the pool goes on unrecorded, and throws if it does not. */
    private @Nullable Mapping map(FileHeader.Kind kind, int unit, long number, int size) {
        try {
            if (recording.isActive()) {
                MappedFile file =
                        directory.create(directory.header(kind, shard, unit, number), 0, FileHeader.PAGE + size);
                return new Mapping(
                        file.path, file.bytes.slice(FileHeader.PAGE, size).order(ByteOrder.LITTLE_ENDIAN));
            }
        } catch (IOException e) {
            recording.fail(shard, e);
        }
        recording.requireOpen(shard);
        return null;
    }

    /** Deletes the rings from before the one that the worker reads. Returns whether there are later ones. */
    @SuppressWarnings("ReferenceEquality") // Buffers are equal by content.
    synchronized boolean dropRingsBefore(Ring first) throws IOException {
        if (rings.stream().anyMatch(ring -> ring.memory() == first.region().buffer())) {
            while (rings.get(0).memory() != first.region().buffer()) {
                Files.deleteIfExists(rings.remove(0).path());
            }
        }
        return rings.size() > 1;
    }

    /** The mappings stay valid, for a producer that is late. */
    synchronized void deleteAll() throws IOException {
        for (Path file :
                Stream.concat(rings.stream().map(Mapping::path), slabs.stream()).toList()) {
            Files.deleteIfExists(file);
        }
    }
}
