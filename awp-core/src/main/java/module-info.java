/** Dispatches frames from feed threads to a fixed set of workers. Start at {@link io.awp.WorkerPool}. */
module io.awp {
    requires transitive org.agrona;
    requires affinity;
    requires HdrHistogram;
    requires org.jctools.core;
    requires org.slf4j;

    // Optional. If these were transitive, no module could compile against this one without them.
    requires static java.management;
    requires static jdk.jfr;
    requires static micrometer.core;
    requires static org.jspecify;

    exports io.awp;
    exports io.awp.journal;
    exports io.awp.micrometer;
}
