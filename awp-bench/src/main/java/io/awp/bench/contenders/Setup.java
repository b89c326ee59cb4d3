package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Workload;
import java.io.Serializable;
import java.util.List;

/** One way to configure a contender. Its {@code toString} describes it in the report. */
public interface Setup extends Serializable {
    /** Agrona needs this flag. With it, AWP can use {@code Unsafe} on JDK 24 and later without a warning. */
    String OPEN_INTERNALS = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";

    /** Starts the workers, and returns once they run. */
    Contender start(Workload work, List<Sink> sinks);

    /** The number of sinks that it needs. */
    default int workers(Workload work) {
        return work.workers();
    }

    /** Whether this is a peer that has been given a {@link Pause}, which it lacks as shipped. */
    default boolean pauses() {
        return false;
    }

    /** How many bytes of frames it must have taken before it runs as it would all day. */
    default long bytesUntilSteady() {
        return 0;
    }

    /** Whether its files only grow, so that it must be replaced from time to time. Closing it deletes them. */
    default boolean grows() {
        return false;
    }

    /** The flags of its JVM. By default they are those with which Agrona runs at its best. */
    default List<String> jvmFlags() {
        return List.of(OPEN_INTERNALS, "-Dagrona.disable.bounds.checks=true");
    }
}
