package io.awp.internal.playback;

import io.awp.internal.config.PoolConfig;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.RecordType;
import io.awp.internal.recording.Records;
import io.awp.internal.recording.RunFormat;
import io.awp.internal.routing.InternedKey;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.agrona.BitUtil;

/** All that a recording says of a key. */
public record KeyName(int id, int shard, InternedKey.Kind kind, String feed, String symbol) {

    /**
     * A record of the file of keys.
     *
     * @param retirements how many its shard had accepted when it was written
     * @param retiredAt the ring position that its retirement follows, or -1
     */
    record Stored(KeyName name, long retirements, long retiredAt, long offset, int bytes) {}

    /** Reads a record of the type {@link RecordType#KEY}. */
    static KeyName read(RecordFile record, int shards) {
        record.require(
                record.bodyBytes() <= Character.BYTES * (1 + 2 * Records.MAX_LABEL_CHARS), "the labels are too long");
        String text = record.bodyText(0);
        int shard = (int) record.value() & ((1 << RunFormat.SHARD_BITS) - 1);
        record.require(
                record.detail() >= 0
                        && record.detail() <= Records.ON_EACH_SHARD
                        && !text.isEmpty()
                        && text.charAt(0) < text.length()
                        && record.keyId() >= 0
                        && record.keyId() < PoolConfig.MAX_KEYS + shards
                        && record.value() >= 0
                        && shard < shards,
                "no key can have these fields");
        int symbolAt = 1 + text.charAt(0);
        return new KeyName(
                record.keyId(),
                shard,
                Records.kindOf(record.detail()),
                text.substring(1, symbolAt),
                text.substring(symbolAt));
    }

    /** Whether such a record, with a key's id, says just what is known of that key. It allocates nothing. */
    static boolean repeats(RecordFile record, InternedKey key) {
        int symbolAt = 1 + key.feed().length();
        return record.detail() == Records.detailOf(key)
                && record.value() == key.shard()
                && record.bodyBytes()
                        == Character.BYTES * (symbolAt + key.symbol().length())
                && record.bodyChar(0) == key.feed().length()
                && holds(record, 1, key.feed())
                && holds(record, symbolAt, key.symbol());
    }

    private static boolean holds(RecordFile record, int from, String label) {
        int same = 0;
        while (same < label.length() && record.bodyChar(Character.BYTES * (from + same)) == label.charAt(same)) {
            same++;
        }
        return same == label.length();
    }

    static KeyName of(InternedKey key) {
        return new KeyName(key.id(), key.shard(), key.kind(), key.feed(), key.symbol());
    }

    /** What a look-up knows: no id, and for a routed key no shard either. */
    public static KeyName sought(int shard, InternedKey.Kind kind, CharSequence feed, CharSequence symbol) {
        return new KeyName(
                Records.NO_KEY, kind == InternedKey.Kind.ROUTED ? 0 : shard, kind, feed.toString(), symbol.toString());
    }

    public KeyName sought() {
        return sought(shard, kind, feed, symbol);
    }

    /** Reads the run's file of keys, and returns each id's latest owner. */
    public static Map<Integer, KeyName> readLatest(RunFiles files) {
        return readStored(files).values().stream()
                .map(Stored::name)
                .collect(Collectors.toMap(KeyName::id, name -> name));
    }

    static Map<Integer, Stored> readStored(RunFiles files) {
        Map<Integer, Stored> byId = new HashMap<>();
        RecordFile file = files.open(FileHeader.Kind.KEYS, 0, 0);
        if (file.size < (long) file.status() * RunFormat.KEY_BLOCK) {
            throw file.damage(file.size, "the file of keys is cut off");
        }
        for (long at = FileHeader.BYTES; at < file.size; ) {
            if (file.isZero(at, (int) Math.min(RunFormat.KEY_BLOCK, file.size - at))) {
                at += RunFormat.KEY_BLOCK;
            } else if (file.read(at, file.size) && file.type() == RecordType.KEY) {
                byId.put(
                        file.keyId(),
                        new Stored(
                                read(file, files.shards),
                                file.value() >>> RunFormat.SHARD_BITS,
                                file.place() - 1,
                                at,
                                Records.BODY_OFFSET + file.bodyBytes()));
                at = BitUtil.align(file.next(), RunFormat.KEY_BLOCK);
            } else if (files.has(RunFormat.RECORDING_FAILED) && file.size - at < FileHeader.PAGE) {
                // The write that failed may have been cut short, and its key has had no frame.
                break;
            } else {
                throw file.damage(at, "the key's record is damaged or cut off");
            }
        }
        return byId;
    }
}
