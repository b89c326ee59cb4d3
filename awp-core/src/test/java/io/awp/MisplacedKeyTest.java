package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.ForkedJvm;
import io.awp.testing.Pools;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A placement on a shard that does not exist is reported at the start, long before that key's first frame. */
class MisplacedKeyTest {

    @ParameterizedTest
    @ValueSource(strings = {"threaded", "threadless"})
    @Tag("large")
    void isLoggedAtTheStart(String kind) throws Exception {
        assertThat(ForkedJvm.of(Misplaced.class).run(kind))
                .contains("WARNING", "trades/MISSES", "shard 2", "2 shards")
                .doesNotContain("FITS");
    }

    static final class Misplaced {
        private Misplaced() {}

        public static void main(String[] args) {
            WorkerPool.Builder builder = Pools.tiny(frame -> {})
                    .workers(2)
                    .router(Router.standard().withPlacement("trades", "FITS", 1).withPlacement("trades", "MISSES", 2));
            try (WorkerPool pool = args[0].equals("threadless") ? builder.startThreadless() : builder.start()) {
                assertThat(pool.key("trades", "FITS").shard()).isEqualTo(1);
            }
        }
    }
}
