package io.awp.internal.feed;

import io.awp.internal.routing.InternedKey;
import io.awp.internal.routing.KeyTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The pool's keys for those that one feed has named. A feed's key is the cell at which its labels start. */
final class FeedKeys {
    private static final int CELLS = FeedFormat.LABEL_BYTES / FeedFormat.CELL;
    private static final int LENGTHS = 2 * Short.BYTES;

    private final FeedFile file;
    private final KeyTable table;
    private final boolean resumes;
    private @Nullable InternedKey[] known = {};

    FeedKeys(FeedFile file, KeyTable table, boolean resumes) {
        this.file = file;
        this.table = table;
        this.resumes = resumes;
    }

    /** Returns a live key, which it makes if need be. That throws if the pool has no room for it. */
    InternedKey get(int cell) throws IOException {
        InternedKey key = cell >= 0 && cell < known.length ? known[cell] : null;
        return key != null && !key.isRetired() ? key : intern(cell);
    }

    private InternedKey intern(int cell) throws IOException {
        if (cell < 0 || cell >= CELLS) {
            throw unnamed(cell);
        }
        int offset = cell * FeedFormat.CELL;
        byte[] copy = new byte[Math.min(LENGTHS + 2 * FeedFormat.MAX_LABEL, FeedFormat.LABEL_BYTES - offset)];
        file.copy(FeedFormat.LABELS + offset, copy, copy.length);
        ByteBuffer entry = ByteBuffer.wrap(copy).order(ByteOrder.LITTLE_ENDIAN);
        int feed = entry.getShort() - 1;
        int symbol = entry.getShort() - 1;
        if (feed < 0 || symbol < 0 || feed + symbol > entry.remaining()) {
            throw unnamed(cell);
        }
        InternedKey key = table.intern(label(entry.slice(LENGTHS, feed)), label(entry.slice(LENGTHS + feed, symbol)));
        if (resumes && key.isConflated()) {
            throw new BadFeedException(
                    "under resumeFrom a frame must take effect once, which it cannot for the conflated key " + key);
        }
        if (cell >= known.length) {
            known = Arrays.copyOf(known, Math.min(CELLS, 2 * cell + 1));
        }
        known[cell] = key;
        return key;
    }

    private static CharSequence label(ByteBuffer bytes) throws BadFeedException {
        try {
            return StandardCharsets.UTF_8.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException e) {
            throw new BadFeedException("a key's label is not UTF-8");
        }
    }

    private static BadFeedException unnamed(int cell) {
        return new BadFeedException(
                "a frame has the key " + Integer.toUnsignedString(cell) + ", which was never named");
    }
}
