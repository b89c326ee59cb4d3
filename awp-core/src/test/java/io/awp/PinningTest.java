package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.threadsOf;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.awp.testing.Cpus;
import io.awp.testing.ForkedJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Pins, as the kernel reports them to the pinned thread. */
@EnabledOnOs(OS.LINUX)
class PinningTest {
    private static final int ABSENT_CPU = 1_023;

    /** Starts a pool, checks that its metrics agree with the kernel, and returns each worker's CPUs. */
    private static List<List<Integer>> masks(int workers, boolean pinned, UnaryOperator<WorkerPool.Builder> pinning) {
        List<Integer> callersMask = Cpus.ofThisThread();
        Map<Integer, List<Integer>> masks = new ConcurrentHashMap<>();
        HandlerFactory factory = worker -> {
            masks.put(worker.index(), Cpus.ofThisThread());
            return frame -> {};
        };
        try (WorkerPool pool = pinning.apply(tiny(frame -> {}).workers(workers).handlerFactory(factory))
                .start()) {
            submitIds(pool, anyKey(pool), 100);
            for (WorkerMetrics worker : pool.metrics().workers()) {
                assertThat(worker.cpu())
                        .isEqualTo(
                                pinned
                                        ? OptionalInt.of(
                                                masks.get(worker.index()).get(0))
                                        : OptionalInt.empty());
            }
        }
        assertThat(Cpus.ofThisThread()).as("the caller's mask").isEqualTo(callersMask);
        return IntStream.range(0, workers).mapToObj(masks::get).toList();
    }

    @Test
    void workersTakeTheNamedCpusInTurn() {
        int low = Cpus.ofThisThread().get(0);
        int high = Cpus.highest();
        assertThat(masks(3, true, builder -> builder.pinTo(low, high)))
                .containsExactly(List.of(low), List.of(high), List.of(low));
    }

    @Test
    void automaticPinningTakesTheAllowedCpusHighestFirst() {
        List<Integer> allowed = Cpus.ofThisThread();
        var expected = IntStream.range(0, 3)
                .mapToObj(i -> List.of(allowed.get(allowed.size() - 1 - i % allowed.size())))
                .toList();
        assertThat(masks(3, true, WorkerPool.Builder::pinAutomatically)).isEqualTo(expected);
    }

    @Test
    void nothingIsPinnedUnlessAsked() {
        assertThat(masks(2, false, builder -> builder)).containsOnly(Cpus.ofThisThread());
    }

    @Test
    void aPinThatFailsFailsTheStartAndLeavesNoThread() {
        WorkerPool.Builder builder =
                tiny(frame -> {}).name("unpinnable").workers(3).pinTo(Cpus.highest(), ABSENT_CPU);
        assertThatIllegalStateException().isThrownBy(builder::start).withMessageContaining("" + ABSENT_CPU);
        assertThat(threadsOf("unpinnable")).isEmpty();
    }

    @Test
    void aBestEffortPinThatFailsLeavesTheWorkerUnpinned() {
        assertThat(masks(1, false, builder -> builder.pinTo(ABSENT_CPU).pinBestEffort(true)))
                .containsOnly(Cpus.ofThisThread());
    }

    @Test
    void underTasksetAutomaticPinsStayInsideTheMaskAndExplicitOnesMayLeaveIt() throws Exception {
        Path taskset = Path.of("/usr/bin/taskset");
        assumeTrue(Files.isExecutable(taskset), "taskset is not installed");
        assumeTrue(Cpus.ofThisThread().size() > 1, "only one CPU is allowed");
        String inside = Integer.toString(Cpus.highest());
        String outside = Cpus.ofThisThread().get(0).toString();
        ForkedJvm.of(UnderTaskset.class).under(taskset.toString(), "-c", inside).run(inside, outside);
    }

    static final class UnderTaskset {
        public static void main(String[] args) {
            int inside = Integer.parseInt(args[0]);
            int outside = Integer.parseInt(args[1]);
            assertThat(masks(2, true, WorkerPool.Builder::pinAutomatically)).containsOnly(List.of(inside));
            assertThat(masks(1, true, builder -> builder.pinTo(outside))).containsOnly(List.of(outside));
        }
    }

    @Test
    @EnabledForJreRange(minVersion = 24)
    void withNativeAccessDeniedOnlyRequiredPinsFail() throws Exception {
        ForkedJvm jvm = ForkedJvm.of(WithoutNativeCode.class).flags("--illegal-native-access=deny");
        assertThat(jvm.run()).startsWith(WithoutNativeCode.UNPINNED_DONE);
    }

    @Test
    void whereJnaCannotLoadOnlyRequiredPinsFail() throws Exception {
        ForkedJvm jvm = ForkedJvm.of(WithoutNativeCode.class).flags("-Djna.nosys=true", "-Djna.noclasspath=true");
        assertThat(jvm.run()).startsWith(WithoutNativeCode.UNPINNED_DONE);
    }

    static final class WithoutNativeCode {
        static final String UNPINNED_DONE = "nothing was printed before this";

        public static void main(String[] args) {
            assertThat(masks(1, false, builder -> builder)).containsOnly(Cpus.ofThisThread());
            System.out.println(UNPINNED_DONE);

            int cpu = Cpus.highest();
            assertThatIllegalStateException()
                    .isThrownBy(tiny(frame -> {}).name("denied").workers(2).pinTo(cpu)::start);
            assertThatIllegalStateException()
                    .isThrownBy(tiny(frame -> {}).name("denied").pinAutomatically()::start);
            assertThat(threadsOf("denied")).isEmpty();
            assertThat(masks(1, false, builder -> builder.pinTo(cpu).pinBestEffort(true)))
                    .containsOnly(Cpus.ofThisThread());
        }
    }
}
