package io.awp.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.stress.Graph.Hop;
import java.util.List;
import org.junit.jupiter.api.Test;

class GraphRoundTest {
    private final Violations violations = new Violations();

    @Test
    void aFewRoundsBreakNoPromise() throws InterruptedException {
        for (long seed : new long[] {3, 150, 318}) {
            assertThat(new GraphRound(Graph.draw(seed), violations).run().processed())
                    .isPositive();
        }
        assertThat(violations.list()).isEmpty();
    }

    @Test
    void theLedgerFindsARepeatedHopAndALostOne() {
        GraphLedger ledger = new GraphLedger(violations);
        Hop root = new Hop(1, 1, 0, 1);
        ledger.expect(List.of(root, new Hop(2, 1, 0, 0)));
        ledger.accepted(root);
        ledger.handled(root);
        assertThat(violations.list()).isEmpty();

        ledger.handled(root);
        ledger.expectFinished(ledger.acceptedRoots(), "in the end");

        assertThat(violations.list())
                .satisfiesExactly(
                        first -> assertThat(first).contains("came twice"),
                        second -> assertThat(second).startsWith("1 hops had not happened in the end"));
    }
}
