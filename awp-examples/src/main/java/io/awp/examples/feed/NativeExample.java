package io.awp.examples.feed;

import io.awp.Frame;
import io.awp.KeyHandler;
import io.awp.MessageType;
import io.awp.WorkerPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.agrona.IoUtil;

/** Builds a writer in C and one in Rust, and checks every quote that they send. */
public final class NativeExample {
    private static final int KEYS = 4;
    private static final int QUOTES_PER_KEY = 250_000;
    private static final MessageType<Quote> QUOTE = MessageType.of(1, Quote.class);

    enum Side {
        BUY,
        SELL
    }

    /** The writers' structs have the same fields. */
    record Quote(long number, long price, int size, Side side) {}

    private static final class Tally implements KeyHandler {
        private int seen;
        private int right;

        @Override
        public void onFrame(Frame frame) {
            Quote expected = new Quote(seen, 64_000 + seen % 100, 1 + seen % 7, seen % 2 == 0 ? Side.BUY : Side.SELL);
            seen++;
            right += frame.as(QUOTE).equals(expected) ? 1 : 0;
        }
    }

    private NativeExample() {}

    public static void main(String[] args) throws IOException {
        if (!Compilers.isInstalled("cc") || !Compilers.isInstalled("rustc")) {
            System.err.println("demo: native needs cc and rustc on the PATH");
            System.exit(2);
        }
        Map<String, Tally> tallies = new ConcurrentSkipListMap<>();
        Path folder = Files.createTempDirectory("awp-native");
        try {
            Path c = Compilers.buildC(Compilers.find("awp-examples/src/main/c/quotes.c"), folder);
            Path rust = Compilers.buildRust(Compilers.find("awp-examples/src/main/rust/quotes.rs"), folder);
            Path feeds = folder.resolve("feeds");
            try (WorkerPool unused = WorkerPool.builder()
                    .workers(2)
                    .acceptFeeds(feeds)
                    .handlerPerKey(context -> tallies.computeIfAbsent(
                            context.key().feed() + " " + context.key().symbol(), name -> new Tally()))
                    .start()) {
                // Each writer flushes before it exits, so the pool's close finds all its frames accepted.
                Compilers.run(c, feeds, 2 * QUOTES_PER_KEY);
                Compilers.run(rust, feeds, 2 * QUOTES_PER_KEY);
            }
        } finally {
            IoUtil.delete(folder.toFile(), true);
        }
        tallies.forEach((name, tally) ->
                System.out.println(name + ": " + tally.right + " of " + QUOTES_PER_KEY + " quotes right and in order"));
        if (tallies.size() != KEYS
                || tallies.values().stream()
                        .anyMatch(tally -> tally.right != QUOTES_PER_KEY || tally.seen != tally.right)) {
            System.exit(1);
        }
    }
}
