package consumer;

import io.awp.Key;
import io.awp.MessageType;
import io.awp.WorkerPool;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Uses a pool, pinned or not, and checks what the dependency brought with it. */
public final class Main {
    private static final Set<String> LIBRARIES =
            Set.of("awp-core", "agrona", "jctools-core", "HdrHistogram", "affinity", "jna", "jna-platform", "slf4j-api");

    private Main() {}

    public static void main(String[] args) {
        boolean pinned = args[0].equals("pinned") && System.getProperty("os.name").equals("Linux");
        long[] sum = new long[1];
        WorkerPool.Builder builder = WorkerPool.builder().workers(1).handler(frame -> sum[0] += frame.getByte(0));
        try (WorkerPool pool = (pinned ? builder.pinAutomatically() : builder).start()) {
            Key key = pool.key("trades", "BTCUSDT");
            // Enough for some to be sampled.
            for (int n = 0; n < 2_000; n++) {
                pool.submit(key, new byte[] {(byte) (n % 100 + 1)});
            }
            expect(CompletableFuture.supplyAsync(() -> sum[0], pool.executor(key)).join(), 20 * 5050L);
            expect(pool.awaitHandled(Duration.ofMinutes(1)), true);
            expect(pool.metrics().queueDelay().count() > 0, true);
            expect(pool.metrics().workers().get(0).cpu().isPresent(), pinned);
        }
        checkMessages();
        checkJars();
    }

    private record Quote(long bid, int size) {}

    private static void checkMessages() {
        MessageType<Quote> type = MessageType.of(1, Quote.class);
        CompletableFuture<Quote> arrived = new CompletableFuture<>();
        try (WorkerPool pool = WorkerPool.builder().workers(1).handler(frame -> arrived.complete(frame.as(type))).start()) {
            pool.submit(pool.key("quotes", "BTCUSDT"), type, new Quote(7, 8));
        }
        expect(arrived.getNow(null), new Quote(7, 8));
    }

    private static void checkJars() {
        boolean modular = Main.class.getModule().isNamed();
        expect(WorkerPool.class.getModule().isNamed(), modular);
        String[] path = (System.getProperty("jdk.module.path", "") + File.pathSeparator + System.getProperty("java.class.path"))
                .split(File.pathSeparator);
        Set<String> libraries = Arrays.stream(path)
                .filter(entry -> entry.endsWith(".jar"))
                .map(jar -> new File(jar).getName().replaceFirst("-\\d.*", ""))
                .collect(Collectors.toCollection(TreeSet::new));
        expect(libraries, LIBRARIES);
        String core = Arrays.stream(path).filter(jar -> jar.matches(".*awp-core-[^/]*jar")).findFirst().orElseThrow();
        expect(Files.exists(Path.of(core.replaceFirst("\\.jar$", "-sources.jar"))), true);
        expect(Files.exists(Path.of(core.replaceFirst("\\.jar$", "-javadoc.jar"))), true);
    }

    static void expect(Object actual, Object expected) {
        if (!actual.equals(expected)) {
            throw new AssertionError("expected " + expected + ", but got " + actual);
        }
    }
}
