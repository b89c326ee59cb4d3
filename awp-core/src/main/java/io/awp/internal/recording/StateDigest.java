package io.awp.internal.recording;

import io.awp.Key;
import io.awp.Stateful;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.emit.Outbox;
import io.awp.internal.event.Activity;
import io.awp.internal.keyed.KeyState;
import io.awp.internal.keyed.KeyedWorker;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Sums up what a call has left behind: its handler's state, its key's timers and its worker's count of emits. The journal keeps
 * this for a call that throws. If that call returns in a replay, as when only its sending had failed, the two digests tell
 * whether it has come to the same state.
 */
public final class StateDigest extends OutputStream {
    /** Stands for a state that cannot be compared, as its handler is not {@link Stateful} or saves too much. */
    public static final long UNKNOWN = 0;

    private static final int MAX_BYTES = 1 << 20;

    private final CRC32C crc = new CRC32C();
    private int bytes;
    private long digest = UNKNOWN;

    private StateDigest() {}

    /** It calls user code, between the worker's other calls. The key is that of the call, if it had one. */
    public static long of(Worker worker, @Nullable Key key) {
        StateDigest sum = new StateDigest();
        worker.invoker().call(Activity.SNAPSHOT, null, 0, 0, (own, unused) -> own.add(worker, key), sum);
        return sum.digest;
    }

    private void add(Worker worker, @Nullable Key key) {
        KeyedWorker keyed = worker.source(KeyedWorker.class);
        KeyState state = keyed == null || key == null ? null : keyed.stateOf(key);
        Object handler = keyed == null ? worker.instance().handler() : state == null ? null : state.handler();
        try {
            DataOutput out = new DataOutputStream(this);
            out.writeLong(((Outbox) worker.emitter()).made());
            if (handler instanceof Stateful stateful) {
                stateful.save(out);
            }
            if (state != null) {
                state.saveTimers(out, false);
            }
            digest = handler == null || handler instanceof Stateful ? crc.getValue() + 1 : UNKNOWN;
        } catch (IOException | RuntimeException e) {
            digest = UNKNOWN;
        }
    }

    @Override
    public void write(int value) throws IOException {
        if (++bytes > MAX_BYTES) {
            throw new IOException("the state is too large to sum up after each throw");
        }
        crc.update(value);
    }
}
