package io.awp.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.FrameHandler;
import io.awp.PoolEvent;
import io.awp.Router;
import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import io.awp.testing.Await;
import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Under resumeFrom each of a feed's frames takes effect once, wherever the pool's process dies. */
class ResumedFeedTest {
    @TempDir
    Path directory;

    private Path feeds;
    private final Checker checker = new Checker();
    private final EventLog events = new EventLog();

    @BeforeEach
    void makeDirectory() throws IOException {
        feeds = Files.createDirectory(directory.resolve("feeds"));
    }

    private static WorkerPool.Builder builder(Path directory, FrameHandler handler) {
        return WorkerPool.builder()
                .workers(2)
                .ringBytes(1 << 16)
                .handler(handler)
                .resumeFrom(directory.resolve("journal"))
                .acceptFeeds(directory.resolve("feeds"));
    }

    /** Routes by the symbol. The router runs in the midst of a feed's copying, which is where the symbol "die" halts it. */
    private static Router router(boolean dies) {
        return (feed, symbol, shards) -> {
            if (dies && symbol.equals("die")) {
                Runtime.getRuntime().halt(0);
            }
            return symbol.charAt(0) % shards;
        };
    }

    /** Halts once it has accepted so many frames, from a thread that knows nothing of what the workers are doing. */
    static final class Victim {
        public static void main(String[] args) {
            Checker checker = new Checker();
            builder(Path.of(args[0]), checker).router(router(true)).start();
            Await.until("the frames", () -> checker.frames() >= Long.parseLong(args[1]));
            Runtime.getRuntime().halt(0);
        }
    }

    /** Polls until its router halts it. With no thread to share, it copies many frames between two stores of the progress. */
    static final class ThreadlessVictim {
        public static void main(String[] args) {
            ThreadlessPool pool = builder(Path.of(args[0]), new Checker())
                    .router(router(true))
                    .startThreadless();
            Await.until("the halt", () -> pool.poll() < 0);
        }
    }

    private void dieAfter(long frames) throws Exception {
        ForkedJvm.of(Victim.class).flags("-XX:TieredStopAtLevel=1").run(directory.toString(), Long.toString(frames));
    }

    private WorkerPool resume() {
        return builder(directory, checker)
                .router(router(false))
                .listener(events)
                .start();
    }

    private Path dieInTheMidstOfAFile() throws Exception {
        FeedImage image = new FeedImage("a", 110);
        image.name(9, "bad", "die");
        image.add(9, new byte[0]);
        image.add(0, Checker.payload(110));
        Path file = image.writeTo(feeds, "a");
        ForkedJvm.of(ThreadlessVictim.class).flags("-XX:TieredStopAtLevel=1").run(directory.toString());
        return file;
    }

    @Test
    void framesCopiedSinceTheFilesProgressAreNotCopiedAgain() throws Exception {
        // An earlier feed has used the origin, and a new one wants it.
        Path earlier = new FeedImage("z", 50).writeTo(feeds, "z");
        try (WorkerPool unused =
                builder(directory, new Checker()).router(router(false)).start()) {
            Await.until("the file's removal", () -> !Files.exists(earlier));
        }
        Path file = dieInTheMidstOfAFile();
        Path later = new FeedImage("b", 70).writeTo(feeds, "0");
        try (WorkerPool unused = resume()) {
            Await.until("the files' removal", () -> !Files.exists(file) && !Files.exists(later));
        }
        checker.assertHas(50 + 111 + 70);
        assertThat(events.kinds()).isEmpty();
    }

    @Test
    void aWriterGoesOnThroughSeveralDeaths() throws Exception {
        try (Writer writer = new Writer(Language.C, feeds, "a", 1 << 18)) {
            Random random = new Random(22);
            long sent = 0;
            for (int deaths = 0; deaths < 3; deaths++) {
                long before = sent;
                writer.tell("insist", sent += 40_000);
                dieAfter(before + 1 + random.nextInt(10_000));
            }
            try (WorkerPool unused = resume()) {
                assertThat(List.of(writer.answer(), writer.answer(), writer.answer()))
                        .containsOnly("Ok");
                writer.deliver(sent);
            }
            checker.assertHas(sent);
        }
    }

    @Test
    void whatCannotTakeEffectOnceIsRefused() throws Exception {
        dieInTheMidstOfAFile();
        new FeedImage("quotes", 1).writeTo(feeds, "quotes");
        try (WorkerPool unused = builder(directory, checker)
                .resumeFrom(directory.resolve("another"))
                .conflatedFeeds(256, "quotes")
                .listener(events)
                .start()) {
            events.await(PoolEvent.Kind.FEED_FAILURE, 2);
        }
        assertThat(events.all(PoolEvent.Kind.FEED_FAILURE).toString()).contains("another resumeFrom", "conflated key");
        assertThat(checker.frames()).isZero();
    }
}
