package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Workload;
import java.io.Serializable;
import java.util.List;

/** One way to configure a contender. Its {@code toString} describes it in the report. */
public interface Setup extends Serializable {

    /** Starts the workers, and returns once they run. */
    Contender start(Workload work, List<Sink> sinks);

    /** The number of sinks that it needs. */
    default int workers(Workload work) {
        return work.workers();
    }
}
