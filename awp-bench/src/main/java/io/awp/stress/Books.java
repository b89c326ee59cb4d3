package io.awp.stress;

/** All that one {@link Round} writes down. */
record Books(Violations violations, Ledger ledger, CallBook calls, RetirementBook retirements, RoomBook room) {

    static Books open(Scenario scenario, Violations violations) {
        return new Books(
                violations,
                new Ledger(scenario, violations),
                new CallBook(scenario.workers(), violations),
                new RetirementBook(scenario.workersPerShard(), violations),
                new RoomBook(violations));
    }
}
