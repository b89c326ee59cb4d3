package io.awp.examples.socket;

import io.awp.Frame;
import io.awp.FrameHandler;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** Writes each order as a line of a file, and waits for the disk once a batch: work to keep off a pinned worker. */
final class OrderLog implements FrameHandler {
    private final FileOutputStream file;

    OrderLog(FileOutputStream file) {
        this.file = file;
    }

    @Override
    public void onFrame(Frame frame) throws IOException {
        file.write((frame.getLong(0) + "\n").getBytes(StandardCharsets.UTF_8));
    }

    @Override
    public void onBatchEnd() {
        try {
            file.getFD().sync();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
