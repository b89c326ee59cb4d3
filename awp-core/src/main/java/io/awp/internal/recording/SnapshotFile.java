package io.awp.internal.recording;

import io.awp.Stateful;
import io.awp.internal.concurrent.Counts;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.emit.Outbox;
import io.awp.internal.keyed.KeyState;
import io.awp.internal.keyed.KeyedWorker;
import io.awp.internal.routing.InternedKey;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Objects;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * The layout of a shard's snapshot, which holds its state at the start of the segment with the same number. It is written and
 * read as a stream, so it takes a fixed amount of memory. Each handler's bytes are cut into chunks, which lets a reader tell
 * where they end.
 */
public final class SnapshotFile {
    private static final int BUFFER_BYTES = 64 * 1024;

    // What follows in the list of items.
    private static final int END = 0;
    private static final int EMIT = 1;
    private static final int WORKER = 2;
    private static final int KEY = 3;

    /** Finds the keys that a snapshot names. */
    public interface Keys {
        InternedKey ofHandler(int id, InternedKey.Kind kind, String feed, String symbol);

        InternedKey ofEmit(int shard, InternedKey.Kind kind, String feed, String symbol);

        /** Returns the live key with another's labels, or else that other. */
        InternedKey ofRetirement(InternedKey labelled);
    }

    /** What comes ahead of the state: when it was taken, and by origin, how many emitted frames it includes. */
    public record Summary(long time, Counts received) {}

    private SnapshotFile() {}

    /** Writes a worker's state, from inside a call of that worker. Returns the file's size. */
    @SuppressWarnings("ByteBufferBackingArray") // The header is a whole array.
    static long write(Path path, FileHeader header, Summary summary, Worker worker) throws IOException {
        CRC32C crc = new CRC32C();
        try (OutputStream file = Files.newOutputStream(path)) {
            file.write(header.encode(0).array());
            DataOutputStream out =
                    new DataOutputStream(new BufferedOutputStream(new CheckedOutputStream(file, crc), BUFFER_BYTES));
            out.writeLong(summary.time());
            writeCounts(out, summary.received());
            writeEmits(out, (Outbox) worker.emitter());
            writeHandlers(out, worker);
            out.writeByte(END);
            out.flush();
            new DataOutputStream(file).writeInt((int) crc.getValue());
        }
        return Files.size(path);
    }

    private static void writeCounts(DataOutput out, Counts counts) throws IOException {
        out.writeInt(counts.numbers().size());
        for (long shard : counts.numbers()) {
            out.writeInt((int) shard);
            out.writeLong(counts.get(shard));
        }
    }

    private static void writeEmits(DataOutput out, Outbox outbox) throws IOException {
        writeCounts(out, outbox.sent());
        for (Iterator<Outbox.Waiting> frames = outbox.waitingFrames(); frames.hasNext(); ) {
            Outbox.Waiting frame = frames.next();
            writeKey(out, EMIT, frame.key().shard(), frame.key());
            out.writeInt(frame.flags());
            out.writeInt(frame.isRetirement() ? -1 : frame.payload().length);
            out.write(frame.payload());
        }
    }

    private static void writeHandlers(DataOutputStream out, Worker worker) throws IOException {
        ChunkedOutput chunks = new ChunkedOutput(out);
        KeyedWorker keyed = worker.source(KeyedWorker.class);
        if (keyed == null) {
            out.writeByte(WORKER);
            chunks.save((Stateful) worker.instance().handler());
            return;
        }
        for (KeyState state : keyed.states()) {
            writeKey(out, KEY, state.key().id(), (InternedKey) state.key());
            chunks.save((Stateful) Objects.requireNonNull(state.handler()));
            state.saveTimers(out, true);
        }
    }

    private static void writeKey(DataOutput out, int item, int number, InternedKey key) throws IOException {
        out.writeByte(item);
        out.writeInt(number);
        out.writeByte(Records.detailOf(key));
        out.writeUTF(key.feed());
        out.writeUTF(key.symbol());
    }

    /** Whether all after a file's header passes its checksum. */
    public static boolean isSound(Path path) throws IOException {
        long body = Files.size(path) - FileHeader.BYTES - Integer.BYTES;
        if (body <= 0) {
            return false;
        }
        try (DataInputStream in = open(path)) {
            CRC32C crc = new CRC32C();
            byte[] buffer = new byte[BUFFER_BYTES];
            for (long left = body; left > 0; left -= buffer.length) {
                in.readFully(buffer, 0, (int) Math.min(left, buffer.length));
                crc.update(buffer, 0, (int) Math.min(left, buffer.length));
            }
            return in.readInt() == (int) crc.getValue();
        }
    }

    private static DataInputStream open(Path path) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(path), BUFFER_BYTES));
        in.readNBytes(FileHeader.BYTES);
        return in;
    }

    /** The file must be sound. */
    public static Summary summary(Path path) throws IOException {
        try (DataInputStream in = open(path)) {
            return new Summary(in.readLong(), readCounts(in, new Counts()));
        }
    }

    private static Counts readCounts(DataInput in, Counts counts) throws IOException {
        for (int left = in.readInt(); left > 0; left--) {
            counts.add(in.readInt(), in.readLong());
        }
        return counts;
    }

    /** Loads a sound file into a worker that has had no frame, from inside a call of that worker. */
    public static void restore(Path path, Worker worker, Keys keys) throws IOException {
        Outbox outbox = (Outbox) worker.emitter();
        KeyedWorker keyed = worker.source(KeyedWorker.class);
        try (DataInputStream in = open(path)) {
            in.readLong();
            readCounts(in, new Counts());
            readCounts(in, outbox.sent());
            for (int item = in.readByte(); item != END; item = in.readByte()) {
                if (item == EMIT) {
                    InternedKey key =
                            keys.ofEmit(in.readInt(), Records.kindOf(in.readByte()), in.readUTF(), in.readUTF());
                    int flags = in.readInt();
                    int length = in.readInt();
                    outbox.restore(new Outbox.Waiting(
                            length < 0 ? keys.ofRetirement(key) : key,
                            in.readNBytes(Math.max(0, length)),
                            flags,
                            length < 0));
                } else if ((item == KEY) != (keyed != null)) {
                    throw new IOException("it was taken " + (item == KEY ? "with" : "without")
                            + " handlerPerKey, and this pool is not alike");
                } else if (keyed == null) {
                    ChunkedInput.restore(in, worker.instance().handler(), worker);
                } else {
                    KeyState state = keyed.create(
                            keys.ofHandler(in.readInt(), Records.kindOf(in.readByte()), in.readUTF(), in.readUTF()));
                    ChunkedInput.restore(in, Objects.requireNonNull(state.handler()), state.key());
                    state.restoreTimers(in);
                }
            }
        }
    }

    /** Writes each handler's bytes as chunks with their lengths, and then an empty one. */
    private static final class ChunkedOutput extends OutputStream {
        private final DataOutputStream file;
        private final DataOutput forHandlers = new DataOutputStream(this);
        private final byte[] chunk = new byte[BUFFER_BYTES];
        private int used;

        ChunkedOutput(DataOutputStream file) {
            this.file = file;
        }

        void save(Stateful handler) throws IOException {
            handler.save(forHandlers);
            writeChunk();
            file.writeInt(0);
        }

        @Override
        public void write(int value) throws IOException {
            chunk[used++] = (byte) value;
            if (used == chunk.length) {
                writeChunk();
            }
        }

        @Override
        public void write(byte[] source, int offset, int length) throws IOException {
            Objects.checkFromIndexSize(offset, length, source.length);
            for (int done = 0; done < length; ) {
                int bytes = Math.min(length - done, chunk.length - used);
                System.arraycopy(source, offset + done, chunk, used, bytes);
                done += bytes;
                used += bytes;
                if (used == chunk.length) {
                    writeChunk();
                }
            }
        }

        private void writeChunk() throws IOException {
            if (used > 0) {
                file.writeInt(used);
                file.write(chunk, 0, used);
                used = 0;
            }
        }
    }

    /** Ends where one handler's bytes do. */
    private static final class ChunkedInput extends InputStream {
        private final DataInputStream file;
        private int left;
        private boolean ended;

        private ChunkedInput(DataInputStream file) {
            this.file = file;
        }

        static void restore(DataInputStream file, Object handler, Object whose) throws IOException {
            if (!(handler instanceof Stateful stateful)) {
                throw new IOException("it holds the state of " + whose + ", whose handler is not Stateful");
            }
            ChunkedInput in = new ChunkedInput(file);
            try {
                stateful.restore(new DataInputStream(in));
            } catch (EOFException e) {
                throw new IOException("the restore of " + whose + " reads more than its save wrote", e);
            }
            if (in.read() >= 0) {
                throw new IOException("the restore of " + whose + " reads less than its save wrote");
            }
        }

        @Override
        public int read() throws IOException {
            return hasMore(1) ? file.read() : -1;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (length == 0 || !hasMore(0)) {
                return length == 0 ? 0 : -1;
            }
            int bytes = Math.min(length, left);
            file.readFully(target, offset, bytes);
            left -= bytes;
            return bytes;
        }

        private boolean hasMore(int taking) throws IOException {
            if (left == 0 && !ended) {
                left = file.readInt();
                ended = left == 0;
            }
            left -= ended ? 0 : taking;
            return !ended;
        }
    }
}
