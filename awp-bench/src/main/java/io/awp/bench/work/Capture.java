package io.awp.bench.work;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.awp.examples.demo.CaptureReader;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The first messages of some capture files, with their keys and the gaps between them. */
public final class Capture {
    /** Where a venue's messages hold their feed and symbol. */
    public record Layout(JsonPointer feed, JsonPointer symbol) {
        /** Binance's combined and single streams, Kraken Futures and Coinbase. */
        public static final List<Layout> KNOWN = List.of(
                of("/data/e", "/data/s"), of("/e", "/s"), of("/feed", "/product_id"), of("/type", "/product_id"));

        public static Layout of(String feed, String symbol) {
            return new Layout(JsonPointer.compile(feed), JsonPointer.compile(symbol));
        }
    }

    private static final int MESSAGES_PER_FILE = 10_000;

    /** A quarter of a default ring, less the stamp of an open loop. */
    private static final int MAX_BYTES = 256 * 1024 - Long.BYTES;

    /** Recorded time runs this much faster, and longer lulls are cut, so that a short turn holds many bursts. */
    private static final int SPEED_UP = 1_000;

    private static final long MAX_GAP_NANOS = 20_000;
    private static final Labels NO_LABELS = new Labels("unlabelled", "unlabelled");
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private final Map<Labels, Integer> keys = new LinkedHashMap<>();
    private final List<Integer> order = new ArrayList<>();
    private final List<byte[]> messages = new ArrayList<>();
    private final List<Long> gaps = new ArrayList<>();
    private long lastNanos;
    private int unlabelled;

    private Capture() {}

    /**
     * Reads the files. Messages that fit no layout, such as heartbeats, share one key.
     *
     * @throws IllegalArgumentException if a file cannot be read, or has a message that is too large
     */
    public static Capture read(List<File> files, List<Layout> layouts) {
        Capture capture = new Capture();
        for (File file : files) {
            CaptureReader.read(file, MESSAGES_PER_FILE, (json, nanos) -> {
                if (json.remaining() > MAX_BYTES) {
                    throw new IllegalArgumentException(file + ": a message has " + json.remaining()
                            + " bytes, over the " + MAX_BYTES + " that a default ring takes");
                }
                capture.add(copy(json), nanos, layouts);
            });
        }
        return capture;
    }

    /** A message of less than a word is padded with blanks. */
    private static byte[] copy(ByteBuffer json) {
        byte[] message = new byte[Math.max(Long.BYTES, json.remaining())];
        Arrays.fill(message, (byte) ' ');
        json.get(message, 0, json.remaining());
        return message;
    }

    private void add(byte[] message, long nanos, List<Layout> layouts) {
        Optional<Labels> labels = labelsOf(message, layouts);
        if (labels.isEmpty()) {
            unlabelled++;
        }
        order.add(keys.computeIfAbsent(labels.orElse(NO_LABELS), added -> keys.size()));
        messages.add(message);
        gaps.add(nanos < 0 ? MAX_GAP_NANOS : Math.max(1, Math.min(MAX_GAP_NANOS, (nanos - lastNanos) / SPEED_UP)));
        lastNanos = nanos;
    }

    private static Optional<Labels> labelsOf(byte[] message, List<Layout> layouts) {
        JsonNode tree;
        try {
            tree = JSON.readTree(message);
        } catch (IOException malformed) {
            return Optional.empty();
        }
        return layouts.stream()
                .map(layout -> new Labels(
                        tree.at(layout.feed()).asText(""),
                        tree.at(layout.symbol()).asText("")))
                .filter(labels -> !labels.feed().isEmpty() && !labels.symbol().isEmpty())
                .findFirst();
    }

    public boolean isMostlyUnlabelled() {
        return 2 * unlabelled > messages.size();
    }

    /** The messages, unchanged, as fast as they are taken. */
    public Traffic flatOut() {
        return Traffic.recorded(
                List.copyOf(keys.keySet()),
                order.stream().mapToInt(Integer::intValue).toArray(),
                messages);
    }

    public Traffic inBursts() {
        return flatOut().withGaps(gaps.stream().mapToLong(Long::longValue).toArray());
    }

    @Override
    public String toString() {
        double mean =
                messages.stream().mapToInt(message -> message.length).average().orElseThrow();
        return String.format(Locale.ROOT, "recorded messages (mean %.0f bytes, keys: %,d)", mean, keys.size());
    }
}
