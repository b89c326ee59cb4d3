package io.awp.journal;

import static io.awp.testing.Await.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.awp.PoolEvent;
import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import io.awp.testing.Pools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What a recording does with its directory, and what it leaves there. */
@EnabledOnOs(OS.LINUX)
class DirectoryTest {
    @TempDir
    Path folder;

    private final EventLog events = new EventLog();

    private WorkerPool.Builder recording(Path directory) {
        return Pools.tiny(frame -> {}).listener(events).recordTo(directory);
    }

    @Test
    void aRunIsKnownToBeLiveThoughItsProcessReadsItsFilesAndTheyAreRenamed() throws Exception {
        WorkerPool pool = recording(folder.resolve("run")).start();
        for (Path file : Fixtures.files(folder.resolve("run"))) {
            assertThat(Files.readAllBytes(file)).isNotEmpty();
        }
        Path renamed = Files.move(folder.resolve("run"), folder.resolve("renamed"));

        assertThat(ForkedJvm.of(Opener.class).run(renamed.toString())).contains("still records here");
        assertThat(events.await(PoolEvent.Kind.RECORDING_FAILURE).cause().orElseThrow())
                .hasMessageContaining("deleted or moved");
        assertThat(pool.shutdown(PATIENCE).isClean()).isFalse();
        assertThat(ForkedJvm.of(Opener.class).run(renamed.toString())).isEqualTo("null");
    }

    static final class Opener {
        public static void main(String[] args) {
            System.out.print(catchThrowable(() -> Journal.open(Path.of(args[0])).close()));
        }
    }

    @Test
    void aDeathDuringTheStartLeavesNothingInTheNextOnesWay() throws Exception {
        for (String when : List.of("warm-up", "start")) {
            ForkedJvm.of(Stillborn.class).run(folder.toString(), when);
        }

        recording(folder).start().close();

        assertThat(Fixtures.files(folder))
                .map(file -> file.getFileName().toString())
                .containsExactly("journal-0000-00000000.awp", "keys.awp", "owner", "run.awp");
    }

    static final class Stillborn {
        public static void main(String[] args) {
            WorkerPool.Builder builder = Pools.tiny(frame -> {})
                    .recordTo(Path.of(args[0]))
                    .handlerFactory(worker -> {
                        Runtime.getRuntime().halt(0);
                        return frame -> {};
                    });
            (args[1].equals("warm-up") ? builder.warmUp(Duration.ZERO, pool -> {}) : builder).start();
        }
    }

    @Test
    @Tag("large")
    void aJournalThatOnlyGrowsKeepsFewSegmentsMappedAndNoneAfterItsClose() throws IOException {
        try (WorkerPool pool = recording(folder).start()) {
            for (int i = 0; i < 60_000; i++) {
                pool.submit(Pools.anyKey(pool), new byte[1_000]);
            }
            assertThat(mappedSegments()).isBetween(1L, 3L);
        }
        assertThat(mappedSegments()).isZero();
        try (Journal journal = Journal.open(folder)) {
            assertThat(journal.shards().get(0).isStartGone()).isFalse();
        }
    }

    private long mappedSegments() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains(folder.resolve("journal").toString()))
                .count();
    }

    @Test
    void aZeroedFooterAndACutFileOfKeysAreDamage() throws IOException {
        ThreadlessPool pool = recording(folder).startThreadless();
        Pools.submitIds(pool, Pools.anyKey(pool), 3);
        pool.halt(Duration.ZERO);

        for (String name : List.of("keys.awp", "ring-0000-00000000.awp")) {
            byte[] whole = Files.readAllBytes(folder.resolve(name));
            byte[] cut = Arrays.copyOf(whole, whole.length - 64);
            Files.write(folder.resolve(name), name.startsWith("ring") ? Arrays.copyOf(cut, whole.length) : cut);
            try (Journal journal = Journal.open(folder)) {
                assertThatThrownBy(() -> journal.unhandled().forEach(frame -> {}))
                        .isInstanceOf(JournalException.class)
                        .hasMessageContaining(name);
            }
            Files.write(folder.resolve(name), whole);
        }
    }

    @Test
    void aPathWorksThatLinksToANameWhichTheLocaleCannotSpell() throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "n=$(printf 'caf\\303\\251') && mkdir $n && ln -s $n link")
                        .directory(folder.toFile())
                        .start()
                        .waitFor())
                .isZero();

        assertThat(ForkedJvm.of(Linked.class)
                        .under("env", "LC_ALL=C")
                        .run(folder.resolve("link").toString()))
                .isEqualTo("CLEAN");

        assertThat(new ProcessBuilder("sh", "-c", "rm -r caf* link")
                        .directory(folder.toFile())
                        .start()
                        .waitFor())
                .isZero();
    }

    static final class Linked {
        public static void main(String[] args) {
            try (WorkerPool pool =
                    Pools.tiny(frame -> {}).recordTo(Path.of(args[0])).start()) {
                Pools.submitIds(pool, Pools.anyKey(pool), 3);
            }
            try (Journal journal = Journal.open(Path.of(args[0]))) {
                System.out.print(journal.ending());
            }
        }
    }
}
