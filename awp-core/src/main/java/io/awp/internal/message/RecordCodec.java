package io.awp.internal.message;

import io.awp.Key;
import io.awp.MessageType;
import io.awp.Payload;
import io.awp.internal.concurrent.Threads;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@link MessageType}. It is a record because the compiler trusts a record's fields. So behind a constant its handles are
 * inlined, and the message need never be allocated.
 *
 * @param size that of the components up to the first whose size varies
 * @param writer writes those, and has the type {@code (byte[], Object)void}
 * @param reader of the type {@code (Payload)Object}, or null unless those are all
 * @param put calls {@link Sink#put}. Where the type is no constant, the compiler cannot look behind this handle. So the methods that take a
 *     message stay small when they are compiled alone, and their callers may still inline them.
 */
public record RecordCodec<T extends Record>(
        int id,
        Class<T> type,
        int size,
        MethodHandle writer,
        @Nullable MethodHandle reader,
        Object general,
        MethodHandle put)
        implements MessageType<T> {

    /** Copies a message's bytes to a destination. They are valid only during the call. */
    public interface Sink<D> {
        boolean put(D destination, Key key, byte[] bytes, int length, int flags);
    }

    /** A message of up to this size is written to an array that its thread reuses. */
    private static final int SCRATCH_BYTES = 2048;

    private static final ThreadLocal<byte[]> SCRATCH = ThreadLocal.withInitial(() -> new byte[SCRATCH_BYTES]);
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    public static <T extends Record> RecordCodec<T> of(int id, Class<T> type) {
        if (id == 0 || !type.isRecord()) {
            throw new IllegalArgumentException(
                    id == 0 ? "id is 0, which are the flags of a plain frame; use any other" : type + " is no record");
        }
        try {
            List<FixedLayout.Component> all = FixedLayout.Component.of(type, type.getSimpleName());
            int fixed = (int)
                    all.stream().takeWhile(component -> !component.isVariable()).count();
            FixedLayout.Struct head = FixedLayout.Struct.of(type, all.subList(0, fixed), Set.of(type));
            MethodHandle writer = MethodHandles.insertArguments(head.writer(), 1, 0)
                    .asType(MethodType.methodType(void.class, byte[].class, Object.class));
            MethodHandle reader = fixed < all.size()
                    ? null
                    : MethodHandles.insertArguments(head.reader(FixedLayout.constructorOf(type)), 1, 0)
                            .asType(MethodType.methodType(Object.class, Payload.class));
            return new RecordCodec<>(
                    id,
                    type,
                    head.size(),
                    writer,
                    reader,
                    new GeneralLayout(type, head, all.subList(fixed, all.size())),
                    MethodHandles.lookup()
                            .findVirtual(
                                    Sink.class,
                                    "put",
                                    MethodType.methodType(
                                            boolean.class,
                                            Object.class,
                                            Key.class,
                                            byte[].class,
                                            int.class,
                                            int.class)));
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException("a message cannot carry " + type + ": " + e, e);
        }
    }

    /** Writes a message to an array, and returns what the sink says to that. */
    public <D> boolean send(T message, D destination, Key key, Sink<D> sink) {
        try {
            byte[] bytes = reader == null
                    ? ((GeneralLayout) general).encodeRest(message)
                    : size <= SCRATCH_BYTES ? zeroedScratch() : new byte[size];
            writer.invokeExact(bytes, (Object) Objects.requireNonNull(message, "message"));
            return (boolean)
                    put.invokeExact(sink, (Object) destination, key, bytes, reader == null ? bytes.length : size, id);
        } catch (Throwable t) {
            throw Threads.rethrow(t);
        }
    }

    private byte[] zeroedScratch() {
        byte[] bytes = SCRATCH.get();
        for (int at = 0; at < size; at += Long.BYTES) {
            WORD.set(bytes, at, 0L);
        }
        return bytes;
    }

    @SuppressWarnings("unchecked") // Both ways end in this record's constructor.
    public T decode(Payload frame) {
        if (frame.flags() != id) {
            throw wrongType(frame.flags());
        }
        try {
            return (T)
                    (reader != null && frame.length() >= size
                            ? (Object) reader.invokeExact(frame)
                            : ((GeneralLayout) general).decode(frame));
        } catch (Throwable t) {
            throw Threads.rethrow(t);
        }
    }

    private IllegalArgumentException wrongType(int flags) {
        return new IllegalArgumentException("this frame has the flags " + flags + ", so it is no " + this);
    }

    @Override
    public String toString() {
        return type.getSimpleName() + " (message type " + id + ")";
    }
}
