package io.awp;

import static io.awp.testing.Await.PATIENCE;
import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.assertRejected;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Shutdowns.quiet;
import static io.awp.testing.Stalls.letPass;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.PoolEvent.Kind;
import io.awp.RejectedException.Reason;
import io.awp.testing.Background;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Snag;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings from {@link Properties}. */
class PropertiesTest {
    private static Properties load(String text) throws IOException {
        var properties = new Properties();
        properties.load(new ByteArrayInputStream(text.getBytes(UTF_8)));
        return properties;
    }

    private static WorkerPool.Builder configured(String... lines) throws IOException {
        return tiny(frame -> {}).configure(load(String.join("\n", lines)), "");
    }

    @Test
    void layoutAndRoutingTakeEffect() throws IOException {
        try (WorkerPool pool = configured(
                        "name=feed",
                        "workers=8",
                        "workersPerShard=2",
                        "ringMode=mpmc",
                        "maxKeys=99",
                        "router=by-symbol",
                        "broadcastFeeds=2, mark, funding")
                .start()) {
            assertThat(pool.name()).isEqualTo("feed");
            assertThat(pool.shardCount()).isEqualTo(4);
            assertThat(pool.metrics().maxKeys()).isEqualTo(99);
            for (int i = 0; i < 10; i++) {
                assertThat(pool.key("funding", "S" + i).shard()).isZero();
                assertThat(pool.key("trades", "S" + i).shard())
                        .isEqualTo(1 + Router.bySymbol().route("", "S" + i, 3));
            }
        }
    }

    @Test
    void timingAndErrorSettingsTakeEffect() throws IOException {
        var ticks = new AtomicInteger();
        var handler = new FrameHandler() {
            @Override
            public void onFrame(Frame frame) {
                letPass(Duration.ofMillis(1));
                assertThat(frame.submitNanos()).isLessThan(System.nanoTime());
            }

            @Override
            public void onTick(long nowNanos) {
                ticks.incrementAndGet();
            }
        };
        try (ThreadlessPool pool = configured(
                        "timestamps=TRUE",
                        "timing=everyFrame",
                        "handlerBudget=50us",
                        "tickInterval=PT0.001S",
                        "errorPolicy=fail-shard")
                .handler(handler)
                .listener(event -> {})
                .startThreadless()) {
            submitIds(pool, anyKey(pool), 3);
            pool.drain();
            assertThat(ticks).hasPositiveValue();
            assertThat(pool.metrics().handlerTime().count()).isEqualTo(3);
            assertThat(pool.metrics().budgetViolations()).isEqualTo(3);
            pool.executor(anyKey(pool)).execute(() -> {
                throw new IllegalStateException("task");
            });
            assertThatThrownBy(pool::drain).hasMessage("task");
            assertRejected(Reason.SHARD_FAILED, () -> submitIds(pool, anyKey(pool), 1));
            assertThat(pool.skip(anyKey(pool).shard())).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "stallPolicy=quarantine | QUARANTINE",
                "restartBudget=0, 1m | SHARD_FAILURE",
                "maxAbandonedThreads=0 | SHARD_FAILURE",
                "supervised=true | RESTART"
            })
    void supervisionTakesEffect(String line, Kind outcome) throws IOException {
        var events = new EventLog();
        var snag = new Snag(frame -> {}, 0);
        try (WorkerPool pool = configured("stallThreshold=0.15 s", "stallGrace=1ms", "stallPolicy=restart", line)
                        .handler(snag)
                        .errorHandler(new Failures())
                        .listener(events)
                        .start();
                snag) {
            submitIds(pool, anyKey(pool), 1);
            assertThat(events.await(outcome).shard()).isZero();
            snag.release();
            pool.shutdown(PATIENCE);
        }
    }

    @Test
    void theShutdownTimeoutTakesEffect() throws IOException {
        try (var snag = new Snag(frame -> {}, 0)) {
            WorkerPool pool = quiet(snag)
                    .shutdownTimeout(Duration.ofDays(1))
                    .configure(load("shutdownTimeout=1ms"), "")
                    .start();
            submitIds(pool, anyKey(pool), 1);
            assertThatThrownBy(Background.run("closer", pool::close)::join)
                    .isInstanceOf(UncleanShutdownException.class);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "waitStrategy=BUSY_SPIN | waitStrategy",
                "pinTo=0, 2-3 | pinTo",
                "pinTo=auto | pinAutomatically",
                "pinBestEffort=true | pinBestEffort",
                "supervised=false | supervised",
                "supervisorInterval=1ms | supervisorInterval"
            })
    void settingsOfThreadsReachTheBuilder(String line, String method) throws IOException {
        assertThatIllegalArgumentException()
                .isThrownBy(configured(line)::startThreadless)
                .withMessageStartingWith(method);
    }

    @ParameterizedTest
    @CsvSource({"8192, 8192", "64k, 65536", "64 KiB, 65536", "64KB, 65536", "0.5m, 524288", "1MB, 1048576"})
    void sizesTakeUnits(String size, int bytes) throws IOException {
        try (WorkerPool pool = configured("ringBytes=" + size).startThreadless()) {
            assertThat(pool.metrics().shards().get(0).ringBytes()).isEqualTo(bytes);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\ufeffawp.workers=3\r\n",
                "\ufeff# pool\r\n\r\nawp.workers = 3 \t\r\n",
                "\ufeff\nother=1\n  awp.workers: 3",
                "\ufeff  awp.workers = 3\n"
            })
    void filesAreReadAsEditorsSaveThem(String text) throws IOException {
        var decoded = new Properties();
        decoded.load(new StringReader(text));
        for (Properties properties : List.of(load(text), decoded)) {
            try (WorkerPool pool =
                    tiny(frame -> {}).configure(properties, "awp.").startThreadless()) {
                assertThat(pool.shardCount()).isEqualTo(3);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "worker=2 | unknown",
                "workers= | whole number",
                "workers=1,000 | whole number",
                "workers=0 | 4096",
                "ringBytes=8g | at most 1g",
                "stallThreshold=250 | unit",
                "stallThreshold=1,5s | unit",
                "timestamps=maybe | true, false",
                "ringMode=fast | MPSC",
                "pinTo=3-1 | CPU numbers",
                "restartBudget=3 | window",
                "broadcastFeeds=mark | feeds"
            })
    void aBadPropertyIsNamedAndNothingChanges(String line, String hint) throws IOException {
        WorkerPool.Builder builder = configured("name=before");
        Properties properties = load("awp.name=after\nawp." + line);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.configure(properties, "awp."))
                .withMessageContainingAll("awp." + line.substring(0, line.indexOf('=')), hint);
        try (WorkerPool pool = builder.startThreadless()) {
            assertThat(pool.name()).isEqualTo("before");
        }
    }

    @Test
    void defaultsAndValuesThatAreNotStringsCount() throws IOException {
        var properties = new Properties(load("name=base\nworkers=2"));
        properties.putAll(Map.of("workers", 3));
        try (WorkerPool pool = tiny(frame -> {}).configure(properties, "").startThreadless()) {
            assertThat(pool.name()).isEqualTo("base");
            assertThat(pool.shardCount()).isEqualTo(3);
        }
    }
}
