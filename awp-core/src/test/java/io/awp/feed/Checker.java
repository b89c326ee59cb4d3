package io.awp.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.testing.Await;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** Checks that each key has its writer's frames whole, once and in order. Feeds whose names begin with "bad" are ignored. */
final class Checker implements FrameHandler {
    static final int KEYS = 5;

    private final Map<String, Long> expected = new ConcurrentHashMap<>();
    private final List<String> faults = new CopyOnWriteArrayList<>();
    private final AtomicLong frames = new AtomicLong();

    static byte[] payload(long number) {
        byte[] bytes = new byte[(int) (8 + number * 7 % 200)];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (i < 8 ? (number >>> (8 * i)) : (number + i));
        }
        return bytes;
    }

    @Override
    public void onFrame(Frame frame) {
        Key key = frame.key();
        if (key.feed().startsWith("bad")) {
            return;
        }
        String name = key.feed() + key.symbol();
        long number = expected.getOrDefault(name, Long.parseLong(key.symbol()));
        if (!Arrays.equals(frame.toByteArray(), payload(number)) && faults.size() < 5) {
            faults.add(key + " expected frame " + number + ", and got " + frame.getLong(0));
        }
        expected.put(name, number + KEYS);
        frames.incrementAndGet();
    }

    long frames() {
        return frames.get();
    }

    void assertHas(long count) {
        Await.until(count + " frames", () -> frames.get() >= count || !faults.isEmpty());
        assertThat(faults).isEmpty();
        assertThat(frames.get()).isEqualTo(count);
    }
}
