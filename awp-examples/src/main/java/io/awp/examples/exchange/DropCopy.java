package io.awp.examples.exchange;

import io.awp.Frame;
import io.awp.KeyHandler;
import io.awp.Stateful;
import java.io.DataInput;
import java.io.DataOutput;

/**
 * Takes every trade. It has nothing to do, as the journal of its calls is the copy that another process follows. It is
 * {@link Stateful} because a shard takes snapshots only if all its handlers are.
 */
final class DropCopy implements KeyHandler, Stateful {
    @Override
    public void onFrame(Frame frame) {}

    @Override
    public void save(DataOutput out) {}

    @Override
    public void restore(DataInput in) {}
}
