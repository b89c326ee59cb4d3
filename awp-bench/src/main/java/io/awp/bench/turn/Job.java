package io.awp.bench.turn;

import java.io.Serializable;

/** Something for a {@link Fork} to do. */
public interface Job<T extends Serializable> extends Serializable {
    T run() throws InterruptedException;
}
