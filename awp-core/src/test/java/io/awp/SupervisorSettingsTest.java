package io.awp;

import static io.awp.testing.Pools.anyKey;
import static io.awp.testing.Pools.submitIds;
import static io.awp.testing.Pools.tiny;
import static io.awp.testing.Stalls.THRESHOLD;
import static io.awp.testing.Stalls.letPass;
import static io.awp.testing.Stalls.watched;
import static org.assertj.core.api.Assertions.assertThat;

import io.awp.PoolEvent.Kind;
import io.awp.testing.EventLog;
import io.awp.testing.Failures;
import io.awp.testing.Snag;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The supervisor's times: what each does. {@link BuilderTest} has the values that are refused. */
class SupervisorSettingsTest {
    private final EventLog events = new EventLog();
    private final Snag snag = new Snag(frame -> {}, 0);

    /** Lets one call be abandoned, and returns the time from its report until then. */
    private Duration graceGiven(WorkerPool.Builder builder) {
        try (WorkerPool pool = builder.stallPolicy(StallPolicy.RESTART)
                        .listener(events)
                        .errorHandler(new Failures())
                        .start();
                snag) {
            submitIds(pool, anyKey(pool), 1);
            return events.await(Kind.RESTART)
                    .duration()
                    .minus(events.await(Kind.STALL).duration());
        }
    }

    // An event's duration grows by at most two intervals a round, so a crowded machine cannot break these bounds.

    @Test
    void theGraceIsOneMoreThresholdByDefault() {
        Duration twoIntervals = THRESHOLD.dividedBy(5);
        assertThat(graceGiven(tiny(snag).stallThreshold(THRESHOLD))).isBetween(THRESHOLD, THRESHOLD.plus(twoIntervals));
        assertThat(events.await(Kind.STALL).duration()).isBetween(THRESHOLD, THRESHOLD.plus(twoIntervals));
    }

    @Test
    void theGraceAndTheIntervalCanBeSet() {
        Duration grace = Duration.ofMillis(40);
        Duration interval = Duration.ofMillis(1);
        assertThat(graceGiven(
                        tiny(snag).stallThreshold(THRESHOLD).stallGrace(grace).supervisorInterval(interval)))
                .isBetween(grace, THRESHOLD.minus(grace));
        assertThat(events.await(Kind.STALL).duration()).isGreaterThanOrEqualTo(THRESHOLD);
    }

    @Test
    void timesTooLongForNanosecondsMeanNever() {
        Duration forever = Duration.ofSeconds(Long.MAX_VALUE);
        try (WorkerPool pool = watched(snag, events)
                        .stallGrace(forever)
                        .restartBudget(1, forever)
                        .start();
                WorkerPool patient =
                        watched(snag, events).stallThreshold(forever).start();
                snag) {
            submitIds(patient, anyKey(patient), 1);
            submitIds(pool, anyKey(pool), 1);
            events.await(Kind.STALL);
            letPass(THRESHOLD);
        }
        assertThat(events.kinds()).containsExactly(Kind.STALL, Kind.RECOVERY);
    }
}
