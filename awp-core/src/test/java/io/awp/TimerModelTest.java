package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.testing.Payloads;
import io.awp.testing.Pools;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random schedulings, cancellations and retirements, from frames and from timers, against a plain list. */
class TimerModelTest {
    private record Timer(Key key, int number, long deadline) {}

    private final AtomicLong clock = new AtomicLong(-5_000);
    private final Map<Key, KeyContext> contexts = new HashMap<>();

    /** The timers that are set, by deadline and then by scheduling. */
    private final List<Timer> model = new ArrayList<>();

    private int fired;

    private void change(KeyContext context, Random random) {
        int number = random.nextInt(4);
        model.removeIf(timer -> timer.key().equals(context.key()) && timer.number() == number);
        if (random.nextInt(5) == 0) {
            context.cancel(number);
            return;
        }
        // Coarse deadlines make ties, and some lie in the past.
        long deadline = context.nanoTime() + 10L * random.nextInt(-2, 30);
        context.schedule(number, deadline);
        model.add(new Timer(context.key(), number, deadline));
        model.sort(Comparator.comparingLong(Timer::deadline));
    }

    private KeyHandler handlerFor(KeyContext context, Random random) {
        assertThat(contexts.put(context.key(), context)).isNull();
        return new KeyHandler() {
            @Override
            public void onFrame(Frame frame) {
                change(context, random);
            }

            @Override
            public void onTimer(int timer, long deadlineNanos) {
                assertThat(new Timer(context.key(), timer, deadlineNanos)).isEqualTo(model.remove(0));
                assertThat(deadlineNanos).isLessThanOrEqualTo(clock.get());
                fired++;
                if (random.nextBoolean()) {
                    change(context, random);
                }
            }

            @Override
            public void onRetired() {
                contexts.remove(context.key());
                model.removeIf(timer -> timer.key().equals(context.key()));
            }
        };
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void timersFireAsThePlainListSays(long seed) {
        var random = new Random(seed);
        try (ThreadlessPool pool = Pools.tiny(frame -> {})
                .handlerPerKey(context -> handlerFor(context, random))
                .clock(clock::get)
                .startThreadless()) {
            for (int step = 0; step < 400; step++) {
                for (int i = random.nextInt(12); i > 0; i--) {
                    Key key = pool.key("trades", "S" + random.nextInt(10 * (int) seed));
                    pool.submit(key, Payloads.of(step));
                    if (random.nextInt(30) == 0) {
                        pool.retire(key);
                        pool.drain();
                    }
                }
                clock.addAndGet(random.nextInt(50) == 0 ? 500 : 10L * random.nextInt(3));
                pool.drain();
                assertThat(model).noneMatch(timer -> timer.deadline() <= clock.get());
            }
        }
        assertThat(fired).isGreaterThan(200);
    }
}
