package io.awp;

import static io.awp.testing.Pools.threadsOf;
import static io.awp.testing.Pools.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class BuilderTest {
    private static Arguments setting(String name, Object value, Consumer<WorkerPool.Builder> change) {
        return arguments(name, value.toString(), change);
    }

    static Stream<Arguments> badValues() {
        Duration underAMilli = Duration.ofNanos(999_999);
        Duration underATenth = Duration.ofNanos(99_999);
        Duration negative = Duration.ofSeconds(-1);
        return Stream.of(
                setting("workers", 0, builder -> builder.workers(0)),
                setting("workers", 4097, builder -> builder.workers(4097)),
                setting("workersPerShard", 0, builder -> builder.workersPerShard(0)),
                setting("ringBytes", 4095, builder -> builder.ringBytes(4095)),
                setting("ringBytes", Integer.MAX_VALUE, builder -> builder.ringBytes(Integer.MAX_VALUE)),
                setting("maxKeys", 0, builder -> builder.maxKeys(0)),
                setting("maxKeys", (1 << 28) + 1, builder -> builder.maxKeys((1 << 28) + 1)),
                setting("pinTo", -1, builder -> builder.pinTo(0, -1)),
                setting("pinTo", "", builder -> builder.pinTo()),
                setting("broadcastFeeds", -1, builder -> builder.broadcastFeeds(-1, "funding")),
                setting("broadcastFeeds", "", builder -> builder.broadcastFeeds(1)),
                setting("shutdownTimeout", "-1", builder -> builder.shutdownTimeout(negative)),
                setting("stallThreshold", underAMilli, builder -> builder.stallThreshold(underAMilli)),
                setting("stallGrace", negative, builder -> builder.stallGrace(negative)),
                setting("supervisorInterval", underATenth, builder -> builder.supervisorInterval(underATenth)),
                setting("restartBudget", -1, builder -> builder.restartBudget(-1, Duration.ofMinutes(1))),
                setting("restartBudget", underAMilli, builder -> builder.restartBudget(1, underAMilli)),
                setting("maxAbandonedThreads", -1, builder -> builder.maxAbandonedThreads(-1)));
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("badValues")
    void aBadValueIsRefusedAtOnceByName(String name, String value, Consumer<WorkerPool.Builder> change) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> change.accept(WorkerPool.builder()))
                .withMessageContainingAll(name, value);
    }

    static Stream<Arguments> conflicts() {
        return Stream.of(
                setting("workersPerShard", "MPSC", builder -> builder.workers(4).workersPerShard(2)),
                setting(
                        "workersPerShard",
                        3,
                        builder -> builder.workers(4).ringMode(RingMode.MPMC).workersPerShard(3)),
                setting("broadcastFeeds", 2, builder -> builder.workers(2).broadcastFeeds(2, "funding")));
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("conflicts")
    void conflictingSettingsAreRefusedAtStart(String name, String value, Consumer<WorkerPool.Builder> change) {
        WorkerPool.Builder builder = tiny(frame -> {});
        change.accept(builder);
        assertThatIllegalArgumentException().isThrownBy(builder::start).withMessageContainingAll(name, value);
    }

    @Test
    void anIntervalOverHalfTheThresholdIsRefusedAtStart() {
        assertThatIllegalArgumentException()
                .isThrownBy(tiny(frame -> {}).supervisorInterval(Duration.ofMillis(2_501))::start)
                .withMessageContainingAll("supervisorInterval", "PT2.501S", "stallThreshold", "PT5S");
    }

    @Test
    void aHandlerIsRequired() {
        assertThatIllegalArgumentException()
                .isThrownBy(WorkerPool.builder()::start)
                .withMessageContaining("handler");
    }

    @Test
    void theDefaultsAreEightUnpinnedWorkersOnMebibyteRings() {
        try (WorkerPool pool = WorkerPool.builder().handler(frame -> {}).start()) {
            assertThat(pool.name()).matches("awp-\\d+");
            assertThat(pool.shardCount()).isEqualTo(8);
            assertThat(pool.maxPayloadBytes()).isEqualTo(1 << 18);
            assertThat(pool.metrics().shards())
                    .extracting(ShardMetrics::ringBytes)
                    .containsOnly(1 << 20);
            assertThat(pool.metrics().workers())
                    .hasSize(8)
                    .allMatch(worker -> worker.cpu().isEmpty());
        }
    }

    @Test
    void aBuilderStartsIndependentPools() {
        WorkerPool.Builder builder = tiny(frame -> {});
        try (WorkerPool first = builder.name("first-pool").start();
                WorkerPool second = builder.name("second-pool").ringBytes(5_000).start()) {
            assertThat(first.name()).isEqualTo("first-pool");
            assertThat(first.maxPayloadBytes()).isEqualTo(1024);
            assertThat(second.maxPayloadBytes()).isEqualTo(2048);

            first.close();
            assertThat(threadsOf("first-pool")).isEmpty();
            assertThat(threadsOf("second-pool")).isNotEmpty();
        }
    }
}
