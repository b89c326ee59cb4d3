package io.awp.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Stateful;
import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A snapshot cuts a handler's state into chunks of 64 KiB. */
class LargeStateTest {
    private static final class Blob implements FrameHandler, Stateful {
        byte[] bytes = {};

        @Override
        public void onFrame(Frame frame) {}

        @Override
        public void save(DataOutput out) throws IOException {
            out.writeInt(bytes.length);
            out.write(bytes, 0, 1);
            out.write(bytes, 1, bytes.length - 1);
        }

        @Override
        public void restore(DataInput in) throws IOException {
            bytes = new byte[in.readInt()];
            in.readFully(bytes);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 65_531, 65_532, 65_533, 200_000})
    void aStateComesBackWholeWhereverItsChunksEnd(int size, @TempDir Path directory) {
        Blob saved = new Blob();
        saved.bytes = new byte[size];
        new Random(size).nextBytes(saved.bytes);
        start(saved, directory).close();

        Blob restored = new Blob();
        start(restored, directory).close();

        assertThat(restored.bytes).isEqualTo(saved.bytes);
    }

    private static ThreadlessPool start(Blob handler, Path directory) {
        return WorkerPool.builder()
                .workers(1)
                .handlerFactory(worker -> handler)
                .resumeFrom(directory)
                .startThreadless();
    }
}
