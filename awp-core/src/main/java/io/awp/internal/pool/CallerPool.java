package io.awp.internal.pool;

import io.awp.ThreadlessPool;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.supervision.CallerDriver;

/** A {@link ThreadlessPool}. */
public final class CallerPool extends Pool implements ThreadlessPool {
    private final CallerDriver driver;

    CallerPool(WorkerGroup group, CallerDriver driver) {
        super(group, driver);
        this.driver = driver;
    }

    @Override
    public int poll() {
        return driver.poll();
    }

    @Override
    public long drain() {
        return driver.drain();
    }
}
