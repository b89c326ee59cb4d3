package io.awp.internal.playback;

import io.awp.internal.pool.PoolBuilder;
import io.awp.internal.recording.FileHeader;
import io.awp.internal.recording.RecordType;
import io.awp.internal.recording.Records;
import io.awp.internal.recording.RunFormat;
import io.awp.internal.routing.InternedKey;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.agrona.BitUtil;

/** All that a recording says of a key. */
record KeyName(int id, int shard, InternedKey.Kind kind, String feed, String symbol) {

    /** Reads a record of the type {@link RecordType#KEY}. */
    static KeyName read(RecordFile record, int shards) {
        record.require(
                record.bodyBytes() <= Character.BYTES * (1 + 2 * Records.MAX_LABEL_CHARS), "the labels are too long");
        String text = record.bodyText(0);
        InternedKey.Kind kind = switch (record.detail()) {
            case Records.ROUTED -> InternedKey.Kind.ROUTED;
            case Records.UNLABELLED -> InternedKey.Kind.UNLABELLED;
            case Records.ON_EACH_SHARD -> InternedKey.Kind.ONE_OF_EACH_SHARD;
            default -> null;
        };
        record.require(
                kind != null
                        && !text.isEmpty()
                        && text.charAt(0) < text.length()
                        && record.keyId() >= 0
                        && record.keyId() < PoolBuilder.MAX_KEYS + shards
                        && record.value() >= 0
                        && record.value() < shards,
                "no key can have these fields");
        int symbolAt = 1 + text.charAt(0);
        return new KeyName(
                record.keyId(),
                (int) record.value(),
                Objects.requireNonNull(kind),
                text.substring(1, symbolAt),
                text.substring(symbolAt));
    }

    static KeyName of(InternedKey key) {
        return new KeyName(key.id(), key.shard(), key.kind(), key.feed(), key.symbol());
    }

    /** What a look-up knows: no id, and for a routed key no shard either. */
    static KeyName sought(int shard, InternedKey.Kind kind, CharSequence feed, CharSequence symbol) {
        return new KeyName(
                Records.NO_KEY, kind == InternedKey.Kind.ROUTED ? 0 : shard, kind, feed.toString(), symbol.toString());
    }

    KeyName sought() {
        return sought(shard, kind, feed, symbol);
    }

    /** Reads the run's file of keys, and returns each id's latest owner. */
    static Map<Integer, KeyName> readLatest(RunFiles files) {
        Map<Integer, KeyName> byId = new HashMap<>();
        RecordFile file = files.open(FileHeader.Kind.KEYS, 0, 0);
        for (long at = FileHeader.BYTES; at < file.size; ) {
            if (file.isZero(at, (int) Math.min(RunFormat.KEY_BLOCK, file.size - at))) {
                at += RunFormat.KEY_BLOCK;
            } else if (file.read(at, file.size) && file.type() == RecordType.KEY) {
                byId.put(file.keyId(), read(file, files.shards));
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
