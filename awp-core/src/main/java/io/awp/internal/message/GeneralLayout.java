package io.awp.internal.message;

import io.awp.Payload;
import java.io.ByteArrayOutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads and writes a record one component at a time. It serves records with strings or arrays, and frames of older records. */
final class GeneralLayout {
    private final Class<?> type;
    private final FixedLayout.Struct head;
    private final List<FixedLayout.Component> rest;

    /** The layout of each of the rest, or null if its size varies. */
    private final List<@Nullable FixedLayout> layouts = new ArrayList<>();

    private final MethodHandle constructor;

    /** @param rest the components from the first whose size varies */
    GeneralLayout(Class<?> type, FixedLayout.Struct head, List<FixedLayout.Component> rest)
            throws ReflectiveOperationException {
        this.type = type;
        this.head = head;
        this.rest = rest;
        this.constructor = FixedLayout.constructorOf(type)
                .asSpreader(Object[].class, head.components().size() + rest.size());
        for (FixedLayout.Component component : rest) {
            layouts.add(component.isVariable() ? null : FixedLayout.of(component, Set.of(type)));
        }
    }

    /** Returns a frame's bytes, with zeroes in place of the head. */
    byte[] encodeRest(Object message) throws Throwable {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(new byte[head.size()]);
        for (int i = 0; i < rest.size(); i++) {
            Object value = Objects.requireNonNull(
                    rest.get(i).accessor().invoke(message), rest.get(i).name() + " is null");
            FixedLayout layout = layouts.get(i);
            byte[] bytes = layout != null
                    ? new byte[layout.size()]
                    : value instanceof String text ? utf8(text, rest.get(i)) : (byte[]) value;
            if (layout != null) {
                layout.writer().invoke(bytes, 0, value);
            } else {
                out.write(ByteBuffer.allocate(Integer.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt(bytes.length)
                        .array());
            }
            out.write(bytes);
        }
        return out.toByteArray();
    }

    private static byte[] utf8(String text, FixedLayout.Component component) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        if (!text.equals(new String(bytes, StandardCharsets.UTF_8))) {
            throw new IllegalArgumentException(
                    component.name() + " has half of a surrogate pair, which UTF-8 cannot carry");
        }
        return bytes;
    }

    /** A frame may end early only where that of an older record would. */
    Object decode(Payload frame) throws Throwable {
        int length = frame.length();
        if (length < head.size() && !head.sizes().contains(length)) {
            throw tooShort(length, "its first " + head.size() + " bytes");
        }
        List<Object> values = new ArrayList<>();
        for (int i = 0; i < head.components().size(); i++) {
            FixedLayout layout = head.layouts().get(i);
            int offset = head.offsets().get(i);
            values.add(
                    offset + layout.size() <= length
                            ? layout.reader().invoke(frame, offset)
                            : zero(head.components().get(i).type()));
        }
        int at = Math.min(head.size(), length);
        for (int i = 0; i < rest.size(); i++) {
            FixedLayout layout = layouts.get(i);
            if (at == length && (length > 0 || i > 0)) {
                values.add(zero(rest.get(i).type()));
                continue;
            }
            long size = layout != null
                    ? layout.size()
                    : Integer.BYTES + (length - at < Integer.BYTES ? 0 : Integer.toUnsignedLong(frame.getInt(at)));
            if (size > length - at) {
                throw tooShort(length, rest.get(i).name());
            }
            values.add(
                    layout != null
                            ? layout.reader().invoke(frame, at)
                            : variable(frame, at, rest.get(i).type()));
            at += (int) size;
        }
        return constructor.invoke(values.toArray());
    }

    private static Object variable(Payload frame, int at, Class<?> kind) {
        byte[] bytes = new byte[frame.getInt(at)];
        frame.getBytes(at + Integer.BYTES, bytes, 0, bytes.length);
        return kind == String.class ? new String(bytes, StandardCharsets.UTF_8) : bytes;
    }

    private static Object zero(Class<?> kind) throws Throwable {
        if (!kind.isRecord()) {
            return kind.isPrimitive()
                    ? MethodHandles.zero(kind).invoke()
                    : kind.isEnum() ? kind.getEnumConstants()[0] : kind == String.class ? "" : new byte[0];
        }
        List<Object> values = new ArrayList<>();
        for (RecordComponent component : kind.getRecordComponents()) {
            values.add(zero(component.getType()));
        }
        return FixedLayout.constructorOf(kind).invokeWithArguments(values);
    }

    private IllegalArgumentException tooShort(int length, String where) {
        return new IllegalArgumentException("a frame of " + length + " bytes is too short for " + type.getSimpleName()
                + ": it ends inside " + where);
    }
}
