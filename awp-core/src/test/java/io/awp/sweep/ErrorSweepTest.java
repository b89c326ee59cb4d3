package io.awp.sweep;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.ForkedJvm;
import org.junit.jupiter.api.Test;

/**
 * An {@link Error} may strike at any {@link Step} of any call. Afterwards the pool works, a call that threw was not
 * accepted, and the report's sums are true. The property {@code awp.sweep.seed} picks other depths and amounts.
 */
class ErrorSweepTest {
    private static final String SEED = System.getProperty("awp.sweep.seed", "1");

    @Test
    void theStackOverflowsInInterpretedCode() throws Exception {
        assertSwept(stack().flags("-Xint").run(SEED, "0"));
    }

    @Test
    void theStackOverflowsInCompiledCode() throws Exception {
        assertSwept(stack().flags(
                        "-XX:CompileThresholdScaling=0.1",
                        "-XX:CompileCommand=quiet",
                        "-XX:CompileCommand=exclude," + StackSweep.class.getName() + "::*")
                .run(SEED, "2000"));
    }

    @Test
    void theHeapRunsOut() throws Exception {
        // With these flags the JVM can use every free byte, and so fails exactly when they run out.
        assertSwept(ForkedJvm.of(HeapSweep.class)
                .flags("-Xmx6m", "-XX:+UseSerialGC", "-XX:-UseTLAB", "-XX:MarkSweepAlwaysCompactCount=1")
                .flags("-XX:TieredStopAtLevel=1")
                .run(SEED));
    }

    private static ForkedJvm stack() {
        return ForkedJvm.of(StackSweep.class)
                .flags("-Xss180k", "-Xmx32m", "-XX:+UseSerialGC", "-XX:MaxJavaStackTraceDepth=16");
    }

    private static void assertSwept(String output) {
        // Another thread's complaint about the heap may land on the same line.
        assertThat(output.lines().filter(line -> line.contains("swept ")))
                .hasSameSizeAs(Scenario.all())
                .anyMatch(line -> !line.contains(": 0 threw"));
    }
}
