package io.awp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Properties;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A threadless pool with production's settings. */
class ProductionPropertiesTest {
    @ParameterizedTest
    @ValueSource(strings = {"threads=2", "workersPerShard=2"})
    void clearingTheThreadSettingsKeepsEachKeysShard(String layout) {
        var properties = new Properties();
        for (String line : List.of(layout, "workers=8", "ringMode=MPMC", "ringBytes=8k", "broadcastFeeds=2, mark")) {
            properties.setProperty(line.split("=", -1)[0], line.split("=", -1)[1]);
        }
        WorkerPool.Builder builder = WorkerPool.builder().handler(frame -> {}).configure(properties, "");
        try (WorkerPool real = builder.start()) {
            builder.pinTo(1023).waitStrategy(WaitStrategy.busySpin()).stallPolicy(StallPolicy.REPORT);
            assertThatIllegalArgumentException().isThrownBy(builder::startThreadless);

            try (ThreadlessPool test = builder.clearThreadSettings().startThreadless()) {
                assertThat(test.maxPayloadBytes()).isEqualTo(2048);
                for (int i = 0; i < 100; i++) {
                    String feed = i % 10 == 0 ? "mark" : "trades";
                    assertThat(test.key(feed, "S" + i).shard())
                            .isEqualTo(real.key(feed, "S" + i).shard());
                }
            }
        }
    }
}
