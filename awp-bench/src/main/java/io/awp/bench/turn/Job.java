package io.awp.bench.turn;

import java.io.Serializable;

/** Something for a {@link Fork} to do. Its answer must be serializable too. */
public interface Job<T> extends Serializable {
    T run() throws InterruptedException;
}
