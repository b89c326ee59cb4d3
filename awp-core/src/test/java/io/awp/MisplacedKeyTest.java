package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Await;
import io.awp.testing.Pools;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A placement on a shard that does not exist is reported at the start, long before that key's first frame. */
class MisplacedKeyTest {

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void isLoggedAtTheStart(boolean threadless) {
        List<LogRecord> records = new CopyOnWriteArrayList<>();
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord record) {
                if (record.getMessage().contains("withPlacement")) {
                    records.add(record);
                }
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        WorkerPool.Builder builder = Pools.tiny(frame -> {})
                .workers(2)
                .router(Router.standard().withPlacement("trades", "FITS", 1).withPlacement("trades", "MISSES", 2));
        Logger logger = Logger.getLogger("io.awp");
        logger.addHandler(handler);
        try (WorkerPool pool = threadless ? builder.startThreadless() : builder.start()) {
            Await.until("the placement is logged", () -> !records.isEmpty());

            assertThat(pool.key("trades", "FITS").shard()).isEqualTo(1);
            assertThat(records).singleElement().satisfies(record -> {
                assertThat(record.getLevel()).isEqualTo(Level.WARNING);
                assertThat(record.getMessage())
                        .contains("trades/MISSES", "shard 2", "2 shards")
                        .doesNotContain("FITS");
            });
        } finally {
            logger.removeHandler(handler);
        }
    }
}
