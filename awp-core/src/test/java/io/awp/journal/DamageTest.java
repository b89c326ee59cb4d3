package io.awp.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.awp.Frame;
import io.awp.WorkerPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A torn tail ends a journal cleanly, and all other damage is an error that says where it is. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
class DamageTest {
    // Shard 0 of the run that died has these two segments, and a spare.
    private static final String FIRST = "journal-0000-00000000.awp";
    private static final String LAST = "journal-0000-00000001.awp";

    private static final String RING = "ring-0000-00000000.awp";
    private static final String SLAB = "conflated-0000-00000000.awp";

    /** Where each call of the last segment ends, without its padding. */
    private static final List<Integer> CALL_ENDS = List.of(1284, 1320, 1368);

    @TempDir
    Path directory;

    private List<String> whole = List.of();

    @BeforeEach
    void copy() throws IOException {
        Fixtures.copy("died", directory);
        try (Journal journal = Journal.open(directory)) {
            whole = Fixtures.calls(journal.shards().get(0));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("large")
    void theLastSegmentMayBeCutAtAnyLength(boolean withSpare) throws IOException {
        if (!withSpare) {
            Files.delete(directory.resolve("journal-0000-00000002.awp"));
        }
        byte[] bytes = Files.readAllBytes(directory.resolve(LAST));
        // The spare matters only to a cut in the header or the checkpoint.
        for (int length = 0; length < (withSpare ? 1368 : 168); length++) {
            Files.write(directory.resolve(LAST), Arrays.copyOf(bytes, length));
            assertTornAt(length);
        }
    }

    @Test
    void theLastRecordMayBeGarbledAnywhere() throws IOException {
        for (int at = 1320; at < 1368; at++) {
            flip(LAST, at);
            assertTornAt(at);
            flip(LAST, at);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {128, 168, 216, 700, 1288, 1320, 1360})
    void theTailMayBeZeroes(int from) throws IOException {
        change(LAST, bytes -> Arrays.fill(bytes.array(), from, bytes.limit(), (byte) 0));

        assertTornAt(from);
    }

    private void assertTornAt(int offset) {
        int lost = (int) CALL_ENDS.stream().filter(end -> end > offset).count();
        List<String> kept = whole.subList(0, whole.size() - lost);
        List<String> replayed = new ArrayList<>();
        try (Journal journal = Journal.open(directory)) {
            ShardJournal shard = journal.shards().get(0);
            shard.replay(WorkerPool.builder().handler(frame -> replayed.add(Fixtures.describe(frame))));

            assertThat(shard.isTorn()).as("torn at %d", offset).isTrue();
            assertThat(Fixtures.calls(shard)).as("torn at %d", offset).isEqualTo(kept);
            assertThat(replayed)
                    .hasSameSizeAs(
                            kept.stream().filter(call -> call.contains("FRAME")).toList());
            assertThat(shard.runningCall()).isEmpty();
            assertThat(journal.shards().get(1).isTorn()).isFalse();
        }
    }

    @Test
    void aFrameWhoseRecordIsTornIsUnhandledIfTheRingStillHasIt() throws IOException {
        flip(LAST, 1360);

        try (Journal journal = Journal.open(directory)) {
            assertThat(journal.unhandled())
                    .map(frame -> Fixtures.describe(frame))
                    .startsWith("16 trades/A held 4 flags 1", "17 trades/A first 5 flags 2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {FIRST, LAST, "keys.awp", "run.awp"})
    void anyOtherDamagedRecordIsNamed(String name) throws IOException {
        List<Integer> records = Fixtures.records(Fixtures.read(directory.resolve(name)));
        for (int record : name.equals(LAST) ? records.subList(0, records.size() - 1) : records) {
            for (int field : new int[] {0, 4, 7, 8, 12, 31}) {
                flip(name, record + field);
                assertRefused(name, record, "damaged");
                flip(name, record + field);
            }
        }
    }

    @Test
    void theCallsBeforeDamageAreStillGiven() throws IOException {
        flip(FIRST, 600);
        List<String> calls = new ArrayList<>();

        try (Journal journal = Journal.open(directory)) {
            assertThatExceptionOfType(JournalException.class)
                    .isThrownBy(
                            () -> journal.shards().get(0).calls().forEach(call -> calls.add(Fixtures.describe(call))));
        }

        assertThat(calls).isEqualTo(whole.subList(0, 7));
    }

    @ParameterizedTest
    @CsvSource({
        FIRST + ", 100, 100, inside its header",
        FIRST + ", 720, 720, ends early",
        FIRST + ", 1000, 720, cut off",
        "run.awp, 150, 128, damaged",
        "keys.awp, 150, 128, cut off",
        RING + ", 8192, 8192, must have 12288",
        SLAB + ", 8000, 28, does not suit"
    })
    void anyOtherCutIsNamed(String name, int length, long offset, String problem) throws IOException {
        Path file = directory.resolve(name);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), length));

        assertRefused(name, offset, problem);
    }

    @ParameterizedTest
    @CsvSource({
        RING + ", 7239, 7232, record is damaged",
        RING + ", 7243, 7232, is not one of this shard's",
        RING + ", 12287, 12272, positions",
        SLAB + ", 69431, 69424, conflated frame is damaged",
        SLAB + ", 69416, 69504, no cell holds"
    })
    void impossibleWordsInRingsAndSlabsAreNamed(String name, int at, long offset, String problem) throws IOException {
        flip(name, at);

        assertRefused(name, offset, problem);
    }

    @ParameterizedTest
    @CsvSource({
        "400, 9, 64, detail",
        "168, 9, 3, detail",
        "280, 9, 2, detail",
        "232, 15, 127, no key can have",
        "280, 12, 9, has not been named",
        "280, 8, 1, does not belong"
    })
    void impossibleFieldsBehindASoundChecksumAreNamed(int record, int field, byte value, String problem)
            throws IOException {
        change(FIRST, bytes -> Fixtures.repairRecord(bytes.put(record + field, value), record));

        assertRefused(FIRST, record, problem);
    }

    @ParameterizedTest
    @ValueSource(strings = {FIRST, LAST, RING, SLAB, "keys.awp", "run.awp"})
    void eachFilesHeaderIsChecked(String name) throws IOException {
        flip(name, 20);
        assertRefused(name, 0, "checksum");
        flip(name, 20);

        flip(name, 65);
        assertRefused(name, 64, "status");

        change(name, bytes -> bytes.putInt(8, 3));
        assertRefused(name, 8, "version is 3, but this release reads versions 1 to 2; use a newer AWP");

        for (String foreign : List.of("hello", "hello\n".repeat(100))) {
            Files.writeString(directory.resolve(name), foreign);
            assertRefused(name, 0, "not a file of an AWP recording");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {FIRST, "keys.awp"})
    void aFileOfAnotherRunIsRefused(String name) throws IOException {
        Files.copy(Fixtures.path("clean").resolve(name), directory.resolve(name), StandardCopyOption.REPLACE_EXISTING);

        assertRefused(name, 16, "another run");
    }

    @ParameterizedTest
    @CsvSource({LAST + "," + FIRST, "journal-0001-00000000.awp," + FIRST, SLAB + "," + RING})
    void aRenamedFileIsRefused(String from, String to) throws IOException {
        Files.move(directory.resolve(from), directory.resolve(to), StandardCopyOption.REPLACE_EXISTING);

        assertRefused(to, 12, "renamed");
    }

    @ParameterizedTest
    @ValueSource(strings = {LAST, RING, SLAB, "keys.awp"})
    void aMissingFileIsNamed(String name) throws IOException {
        Files.delete(directory.resolve(name));

        assertRefused(name, -1, "missing");
    }

    @Test
    void aMissingLastSegmentIsNamedWithoutItsSpareToo() throws IOException {
        Files.delete(directory.resolve(LAST));
        Files.delete(directory.resolve("journal-0000-00000002.awp"));

        assertRefused(LAST, -1, "the journal goes on in this file");
    }

    @Test
    void aMissingFirstSegmentIsAStartThatIsGone() throws IOException {
        Files.delete(directory.resolve(FIRST));

        try (Journal journal = Journal.open(directory)) {
            assertThat(journal.shards().get(0).isStartGone()).isTrue();
            assertThat(Fixtures.calls(journal.shards().get(0)))
                    .isEqualTo(whole.subList(whole.size() - 3, whole.size()));
        }
    }

    @Test
    void whatIsNoRecordingIsRefused() throws IOException {
        Path empty = Files.createDirectory(directory.resolve("empty"));
        Path absent = directory.resolve("absent");
        Path plain = directory.resolve("run.awp");

        assertRefused(empty, empty, -1, "there is no run.awp");
        assertRefused(absent, absent, -1, "no such directory");
        assertRefused(plain, plain, -1, "this is a file");
    }

    private void flip(String name, int at) throws IOException {
        change(name, bytes -> bytes.put(at, (byte) ~bytes.get(at)));
    }

    private void change(String name, Consumer<ByteBuffer> change) throws IOException {
        ByteBuffer bytes = Fixtures.read(directory.resolve(name));
        change.accept(bytes);
        Files.write(directory.resolve(name), bytes.array());
    }

    private void assertRefused(String name, long offset, String problem) {
        assertRefused(directory, directory.resolve(name), offset, problem);
    }

    private static void assertRefused(Path opened, Path file, long offset, String problem) {
        assertThatExceptionOfType(JournalException.class)
                .isThrownBy(() -> readAll(opened))
                .withMessageContaining(file.getFileName() + (offset < 0 ? ": " : ", at offset " + offset + ": "))
                .withMessageContaining(problem)
                .satisfies(e -> {
                    assertThat(e.file()).isEqualTo(file);
                    assertThat(e.offset()).isEqualTo(offset);
                });
    }

    private static void readAll(Path opened) {
        try (Journal journal = Journal.open(opened)) {
            journal.shards().forEach(Fixtures::calls);
            journal.unhandled().forEach(Frame::toByteArray);
        }
    }
}
