package io.awp.examples.demo;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.OptionalDouble;

/** A stretch of the generated feed that is made in advance and played in a loop, so that making it is not measured. */
final class Tape implements Source {
    /** A power of two, and few enough frames to stay in a core's cache. */
    static final int FRAMES = 4096;

    private final GeneratedSource origin = new GeneratedSource(FRAMES);
    private final Message[] messages = new Message[FRAMES];
    private long played;

    Tape() {
        for (int i = 0; i < FRAMES; i++) {
            Message made = Objects.requireNonNull(origin.next());
            byte[] payload =
                    Arrays.copyOf(made.payload().array(), made.payload().limit());
            messages[i] = new Message(made.labels(), ByteBuffer.wrap(payload), Message.NO_TIME);
        }
    }

    /** Returns the message with a number, whose payload is the whole of its array. */
    Message at(long number) {
        return messages[(int) number & (FRAMES - 1)];
    }

    @Override
    public Message next() {
        return at(played++);
    }

    @Override
    public String name() {
        return origin.name();
    }

    @Override
    public String position() {
        return "the generated feed";
    }

    @Override
    public OptionalDouble fractionRead() {
        return OptionalDouble.empty();
    }

    @Override
    public SkippedLines skipped() {
        return origin.skipped();
    }
}
