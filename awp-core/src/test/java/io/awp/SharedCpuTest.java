package io.awp;

import static io.awp.testing.Shutdowns.quiet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.awp.PoolEvent.Kind;
import io.awp.testing.Cpus;
import io.awp.testing.EventLog;
import io.awp.testing.ForkedJvm;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Pools that pin automatically take the free CPUs first, and say so when there is none. */
@EnabledOnOs(OS.LINUX)
class SharedCpuTest {
    @Test
    void poolsTakeFreeCpusThenReportSharingAndGiveThemBack() throws Exception {
        assumeTrue(Cpus.ofThisThread().size() >= 2);
        // No other test's pool is pinned in a fresh JVM.
        ForkedJvm.of(SeveralPools.class).run();
    }

    static final class SeveralPools {
        public static void main(String[] args) {
            List<Integer> allowed = Cpus.ofThisThread();
            var events = new EventLog();
            var sharersEvents = new EventLog();
            WorkerPool first = start("first", 1, events);
            try (first;
                    WorkerPool second = start("second", allowed.size() - 1, events)) {
                assertThat(cpusOf(first)).containsExactly(Cpus.highest());
                assertThat(cpusOf(second)).doesNotHaveDuplicates().doesNotContain(Cpus.highest());

                try (WorkerPool sharer = start("sharer", 1, sharersEvents)) {
                    assertThat(cpusOf(sharer)).containsExactly(Cpus.highest());
                    assertThat(sharersEvents.await(Kind.CPU_SHARED).cause().orElseThrow())
                            .hasMessageContainingAll("CPU " + Cpus.highest(), "first");
                }
            }
            try (WorkerPool last = start("last", allowed.size(), events)) {
                assertThat(cpusOf(last)).containsExactlyInAnyOrderElementsOf(allowed);
            }
            assertThat(events.kinds()).isEmpty();
        }

        private static WorkerPool start(String name, int workers, EventLog events) {
            return quiet(frame -> {})
                    .name(name)
                    .workers(workers)
                    .pinAutomatically()
                    .listener(events)
                    .start();
        }

        private static List<Integer> cpusOf(WorkerPool pool) {
            return pool.metrics().workers().stream()
                    .map(worker -> worker.cpu().orElseThrow())
                    .toList();
        }
    }
}
