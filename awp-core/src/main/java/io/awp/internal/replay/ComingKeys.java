package io.awp.internal.replay;

import io.awp.internal.playback.KeyName;
import io.awp.internal.playback.LookAhead;
import io.awp.internal.playback.Segments;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a journal will name after a replay's present time. A handler makes a key before that key's first frame, and
 * this finds the id and shard that it got. It reads the journal once at most, and only as far as a search needs.
 */
final class ComingKeys {
    /** How many new keys it looks ahead, which bounds its memory. */
    private static final int MAX_AHEAD = 1 << 16;

    private final PriorityQueue<LookAhead> shards = new PriorityQueue<>(Comparator.comparingLong(LookAhead::time));
    private final ArrayDeque<Coming> inOrder = new ArrayDeque<>();

    /** Those of the above that have not been taken, by what a look-up knows. */
    private final Map<KeyName, ArrayDeque<Coming>> byLabels = new HashMap<>();

    private record Coming(KeyName name, long time) {}

    ComingKeys(List<Segments> all) {
        all.forEach(segments -> shards.add(new LookAhead(segments)));
    }

    /** Returns the next key with these labels, once, or null if there is none within reach. */
    @Nullable
    KeyName take(KeyName sought, long now) {
        while (!inOrder.isEmpty() && inOrder.element().time() <= now) {
            forget(inOrder.remove());
        }
        while (!byLabels.containsKey(sought) && inOrder.size() < MAX_AHEAD && !shards.isEmpty()) {
            step(now);
        }
        ArrayDeque<Coming> found = byLabels.get(sought);
        if (found == null) {
            return null;
        }
        Coming next = found.element();
        forget(next);
        return next.name();
    }

    private void step(long now) {
        LookAhead shard = shards.remove();
        KeyName name = shard.newKey();
        if (name != null && shard.time() > now) {
            Coming coming = new Coming(name, shard.time());
            inOrder.add(coming);
            byLabels.computeIfAbsent(name.sought(), unused -> new ArrayDeque<>(1))
                    .add(coming);
        }
        if (shard.next() != LookAhead.END) {
            shards.add(shard);
        }
    }

    private void forget(Coming coming) {
        byLabels.computeIfPresent(coming.name().sought(), (sought, same) -> {
            same.remove(coming);
            return same.isEmpty() ? null : same;
        });
    }
}
