package io.awp.examples.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;

/** Checks, in the handler, each message against its key's previous one by the exchange's own numbers. */
final class SequenceRules {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Map<String, BiPredicate<JsonNode, JsonNode>> BY_FEED = Map.of(
            "depthUpdate", (before, now) -> number(now, "/data/pu") == number(before, "/data/u"),
            "aggTrade", risesByOne("/data/a"),
            "trade", risesByOne("/data/t"),
            "bookTicker", (before, now) -> number(now, "/data/u") > number(before, "/data/u"),
            "book", risesByOne("/seq"));

    final AtomicInteger checks = new AtomicInteger();
    final Queue<String> breaches = new ConcurrentLinkedQueue<>();

    private static BiPredicate<JsonNode, JsonNode> risesByOne(String pointer) {
        return (before, now) -> number(now, pointer) == number(before, pointer) + 1;
    }

    private static long number(JsonNode message, String pointer) {
        return message.requiredAt(pointer).longValue();
    }

    /** Returns one worker's handler. */
    FrameHandler before(FrameHandler next) {
        Map<Key, JsonNode> previous = new HashMap<>();
        return frame -> {
            check(frame, previous);
            next.onFrame(frame);
        };
    }

    private void check(Frame frame, Map<Key, JsonNode> previous) throws IOException {
        JsonNode now = JSON.readTree(frame.toByteArray());
        JsonNode before = previous.put(frame.key(), now);
        BiPredicate<JsonNode, JsonNode> rule = BY_FEED.get(frame.key().feed());
        if (rule != null && before != null) {
            checks.incrementAndGet();
            if (!rule.test(before, now)) {
                breaches.add(frame.key() + ": " + now + " after " + before);
            }
        }
    }
}
