package io.awp.examples.demo;

import static io.awp.examples.demo.Samples.POINTERS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.examples.demo.Samples.Read;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompressedCaptureTest {
    private static final String TRADES = Samples.trades(3000);

    @TempDir
    Path folder;

    private static byte[] pack(String format, String text) throws IOException {
        if (format.equals("zip")) {
            return zip("day.jsonl", text);
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(format, packed)) {
            out.write(text.getBytes(UTF_8));
        }
        return packed.toByteArray();
    }

    private static byte[] zip(String... namesAndTexts) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (ZipOutputStream out = new ZipOutputStream(packed)) {
            for (int i = 0; i < namesAndTexts.length; i += 2) {
                out.putNextEntry(new ZipEntry(namesAndTexts[i]));
                out.write(namesAndTexts[i + 1].getBytes(UTF_8));
            }
        }
        return packed.toByteArray();
    }

    @ParameterizedTest
    @ValueSource(strings = {"bzip2", "xz", "zstd", "zip"})
    void readsEveryLine(String format) throws IOException {
        assertThat(Samples.read(Samples.write(folder, pack(format, TRADES)), POINTERS))
                .map(Read::payload)
                .isEqualTo(TRADES.lines().toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "bzip2", "xz", "zstd"})
    void readsOnThroughJoinedStreams(String format) throws IOException {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        joined.write(pack(format, Samples.trade(1) + "\n"));
        joined.write(pack(format, Samples.trade(2) + "\n"));

        assertThat(Samples.read(Samples.write(folder, joined.toByteArray()), POINTERS))
                .map(Read::payload)
                .containsExactly(Samples.trade(1), Samples.trade(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"bzip2", "xz", "zstd", "zip"})
    void saysThatAFileIsCutOff(String format) throws IOException {
        byte[] whole = pack(format, TRADES);

        DemoResult.replay(Samples.write(folder, Arrays.copyOf(whole, whole.length / 2)), POINTERS)
                .assertRefused("the " + format + " data is cut off");
    }

    @Test
    void readsEachFileOfAZipUnderItsOwnHeader() throws IOException {
        byte[] archive = zip("days/", "", "days/1.csv", "e,s\na,B", "__MACOSX/._1.csv", "x\0y", "2.csv", "s;e\nC;d");

        assertThat(Samples.read(Samples.write(folder, archive), "--feed e --symbol s"))
                .map(Read::key)
                .containsExactly("a/B", "d/C");
    }

    @Test
    void namesTheFileOfAZipThatIsAtFault() throws IOException {
        DemoResult.replay(Samples.write(folder, zip("1", Samples.trades(2), "2", "\n{\"e\":")), POINTERS)
                .assertRefused("(2), line 2: ", "cut off");
    }

    @Test
    void refusesAZipThatIsJoinedOrCutOffBetweenItsFiles() throws IOException {
        byte[] one = zip("1", TRADES);
        byte[] two = zip("1", TRADES, "2", TRADES);
        int secondFile = Arrays.mismatch(one, two) - 2;

        DemoResult.replay(Samples.write(folder, ArrayUtils.addAll(one, two)), POINTERS)
                .assertRefused("several archives are joined");
        DemoResult.replay(Samples.write(folder, Arrays.copyOf(two, secondFile)), POINTERS)
                .assertRefused("capture: the zip data is cut off");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "bzip2", "xz", "zstd"})
    void saysThatASecondStreamIsCutOff(String format) throws IOException {
        byte[] first = pack(format, TRADES);
        byte[] both = ArrayUtils.addAll(first, Arrays.copyOf(first, first.length / 2));

        DemoResult.replay(Samples.write(folder, both), POINTERS).assertRefused("data is cut off");
    }

    @Test
    void refusesTextAfterTheEndOfGzip() throws IOException {
        byte[] appended = ArrayUtils.addAll(pack("gz", TRADES), TRADES.getBytes(UTF_8));

        DemoResult.replay(Samples.write(folder, appended), POINTERS).assertRefused("the gzip data is damaged");
    }

    @Test
    void checksAZipsChecksums() throws IOException {
        byte[] archive = zip("1", TRADES);
        int directory = new String(archive, ISO_8859_1).lastIndexOf("PK\1\2");
        archive[directory + 16]++;

        DemoResult.replay(Samples.write(folder, archive), POINTERS).assertRefused("the zip data is damaged");
    }

    @Test
    void refusesAWorkbook() throws IOException {
        DemoResult.replay(Samples.write(folder, zip("[Content_Types].xml", "<Types/>")), "--feed e --symbol s")
                .assertRefused("save it as CSV");
    }
}
