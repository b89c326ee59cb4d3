package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.ForkedJvm;
import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** The key table survives a full heap, and its work does not grow with what has happened to it. */
class KeyTableGrowthTest {
    private static final int COLLIDING = 1 << 14;

    @Test
    void keysCanBeMadeAfterTheHeapRanOutWhileTheTableGrew() throws Exception {
        ForkedJvm.of(FullHeap.class).flags("-Xmx16m", "-XX:+UseSerialGC").run();
    }

    static final class FullHeap {
        private static final int KEYS = 1 << 14;

        private static Object[] ballast;

        public static void main(String[] args) {
            List<String> seen = new ArrayList<>();
            try (ThreadlessPool pool =
                    Pools.tiny(frame -> seen.add(frame.key().symbol())).startThreadless()) {
                for (int i = 0; i < KEYS; i++) {
                    pool.key("trades", "early" + i);
                }
                boolean ranOut = false;
                leaveRoomForSmallObjectsOnly();
                try {
                    pool.key("trades", "next");
                } catch (OutOfMemoryError e) {
                    ranOut = true;
                }
                ballast = null;

                assertThat(ranOut).as("whether the table failed to grow").isTrue();
                assertThat(pool.findKey("trades", "next")).isNull();
                List<String> symbols = List.of("next", "later", "early7");
                for (String symbol : symbols) {
                    pool.submit("trades", symbol, Payloads.of(symbol.length()));
                }
                pool.drain();
                assertThat(seen).isEqualTo(symbols);
                assertThat(pool.key("trades", "next").id()).isEqualTo(KEYS);
            }
        }

        private static void leaveRoomForSmallObjectsOnly() {
            try {
                while (true) {
                    Object[] more = new Object[1024];
                    more[0] = ballast;
                    ballast = more;
                }
            } catch (OutOfMemoryError e) {
                for (int i = 0; i < 4; i++) {
                    ballast = (Object[]) ballast[0];
                }
            }
        }
    }

    @Test
    void labelsWithOneHashCodeAreFoundWithFewComparisons() {
        try (ThreadlessPool pool = Pools.tiny(frame -> {}).startThreadless()) {
            List<Key> keys = new ArrayList<>();
            for (int i = 0; i < COLLIDING; i++) {
                keys.add(pool.key("trades", colliding(i)));
            }
            assertThat(keys.stream().map(key -> key.symbol().hashCode()).distinct())
                    .hasSize(1);

            long reads = 0;
            for (int i = 0; i < COLLIDING; i += 16) {
                var label = new CountingLabel(colliding(i));
                assertThat(pool.findKey("trades", label)).isSameAs(keys.get(i));
                reads += label.reads;
            }

            assertThat(reads / (COLLIDING / 16))
                    .as("characters read for each look-up")
                    .isLessThan(10L * colliding(0).length());
        }
    }

    /** "Aa" and "BB" have the same hash code, and so have all strings made of as many of them. */
    private static String colliding(int number) {
        StringBuilder label = new StringBuilder();
        for (int bit = 1; bit < COLLIDING; bit *= 2) {
            label.append((number & bit) == 0 ? "Aa" : "BB");
        }
        return label.toString();
    }

    @Test
    void aLabelThatIsRetiredAndRemadeManyTimesLeavesNothingToStepOver() throws Exception {
        try (ThreadlessPool pool = Pools.tiny(frame -> {}).startThreadless()) {
            // A large table is seldom rebuilt, so whatever a retirement leaves in it stays.
            for (int i = 0; i < 20_000; i++) {
                pool.key("trades", "other" + i);
            }
            pool.key("book", "BTC");
            int used = usedSlots(pool);

            for (int round = 0; round < 5_000; round++) {
                Key old = pool.key("book", "BTC");
                assertThat(pool.retire(old)).isTrue();
                pool.drain();
                assertThat(pool.key("book", "BTC")).isNotSameAs(old);
            }

            assertThat(usedSlots(pool)).isEqualTo(used);
        }
    }

    /** A step over a dead slot reads no label, so nothing but the index itself shows that work. */
    private static int usedSlots(WorkerPool pool) throws ReflectiveOperationException {
        Object[] slots = (Object[]) field(field(field(field(pool, "keys"), "index"), "table"), "slots");
        return (int) Arrays.stream(slots).filter(Objects::nonNull).count();
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = ReflectionSupport.findFields(
                        owner.getClass(), found -> found.getName().equals(name), HierarchyTraversalMode.BOTTOM_UP)
                .get(0);
        return ReflectionSupport.tryToReadFieldValue(field, owner).getOrThrow(ReflectiveOperationException::new);
    }

    private static final class CountingLabel implements CharSequence {
        private final String text;
        long reads;

        CountingLabel(String text) {
            this.text = text;
        }

        @Override
        public char charAt(int index) {
            reads++;
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
