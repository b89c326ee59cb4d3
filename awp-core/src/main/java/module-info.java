/** Dispatches frames from feed threads to a fixed set of workers. Start at {@link io.awp.WorkerPool}. */
module io.awp {
    requires transitive org.agrona;
    requires static transitive org.jspecify;
    requires affinity;
    requires HdrHistogram;
    requires jdk.jfr;
    requires org.jctools.core;
    requires org.slf4j;

    exports io.awp;
}
