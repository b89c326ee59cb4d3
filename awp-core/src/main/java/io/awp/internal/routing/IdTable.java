package io.awp.internal.routing;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** A value for each key id, in chunks that are made on demand. Each id has one writer at a time; any thread may read. */
public final class IdTable<T> {
    private static final int CHUNK_BITS = 12;
    private static final int CHUNK_MASK = (1 << CHUNK_BITS) - 1;
    private static final VarHandle CHUNK = MethodHandles.arrayElementVarHandle(Object[][].class);
    private static final VarHandle VALUE = MethodHandles.arrayElementVarHandle(Object[].class);

    private final @Nullable Object[] @Nullable [] chunks;

    public IdTable(int ids) {
        chunks = new Object[(ids >>> CHUNK_BITS) + 1][];
    }

    @SuppressWarnings("unchecked")
    public @Nullable T get(int id) {
        Object[] chunk = (Object[]) CHUNK.getAcquire(chunks, id >>> CHUNK_BITS);
        return chunk == null ? null : (T) VALUE.getAcquire(chunk, id & CHUNK_MASK);
    }

    /** Makes sure that {@link #set} will not allocate for an id. */
    public void reserve(int id) {
        if (CHUNK.getAcquire(chunks, id >>> CHUNK_BITS) == null) {
            boolean unused =
                    CHUNK.compareAndSet(chunks, id >>> CHUNK_BITS, (Object[]) null, new Object[CHUNK_MASK + 1]);
        }
    }

    public void set(int id, @Nullable T value) {
        reserve(id);
        VALUE.setRelease((Object[]) CHUNK.getAcquire(chunks, id >>> CHUNK_BITS), id & CHUNK_MASK, (Object) value);
    }
}
