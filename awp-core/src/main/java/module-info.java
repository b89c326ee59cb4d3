/** Dispatches frames from feed threads to a fixed set of workers. Start at {@link io.awp.WorkerPool}. */
module io.awp {
    requires transitive org.agrona;
    requires org.jctools.core;
    requires org.slf4j;
    requires jdk.unsupported;

    // These two jars have no module name, so Gradle leaves them on the class path, where CpuAffinity and Distribution
    // add the read edges. On the module path they are resolved with org.agrona, as one automatic module brings in all.
    requires static affinity;
    requires static HdrHistogram;

    // Optional. If these were transitive, no module could compile against this one without them.
    requires static java.management;
    requires static jdk.jfr;
    requires static micrometer.core;
    requires static org.jspecify;

    exports io.awp;
    exports io.awp.journal;
    exports io.awp.micrometer;
}
