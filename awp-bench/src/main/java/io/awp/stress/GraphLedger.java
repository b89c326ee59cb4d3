package io.awp.stress;

import io.awp.stress.Graph.Hop;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The hops of a {@link Graph} that have yet to happen. A root's whole tree is entered before the root is submitted. */
final class GraphLedger {
    private final Violations violations;
    private final Set<Hop> due = ConcurrentHashMap.newKeySet();
    private final Set<Long> acceptedRoots = ConcurrentHashMap.newKeySet();

    /** The hops that have failed their shard, and have not yet passed a retry. */
    private final Set<Hop> failed = new HashSet<>();

    private boolean failuresEnded;

    GraphLedger(Violations violations) {
        this.violations = violations;
    }

    void expect(List<Hop> tree) {
        due.addAll(tree);
    }

    void accepted(Hop root) {
        acceptedRoots.add(root.id());
    }

    void refused(List<Hop> tree) {
        for (Hop hop : tree) {
            if (!due.remove(hop)) {
                violations.add(hop + " was handled, though its root was refused");
            }
        }
    }

    void handled(Hop hop) {
        if (!due.remove(hop)) {
            violations.add(hop + " came twice, or was never sent");
        }
    }

    /** Returns whether the hop may fail its shard. */
    synchronized boolean tryFail(Hop hop) {
        return !failuresEnded && failed.add(hop);
    }

    synchronized void passed(Hop hop) {
        failed.remove(hop);
    }

    /** Allows no more failures, as nothing can be retried in a drain. Returns whether the last one is over. */
    synchronized boolean endFailures() {
        failuresEnded = true;
        return failed.isEmpty();
    }

    Set<Long> acceptedRoots() {
        return Set.copyOf(acceptedRoots);
    }

    /** Checks that nothing is left of these roots' trees. */
    void expectFinished(Set<Long> roots, String when) {
        Set<Hop> left = due.stream().filter(hop -> roots.contains(hop.root())).collect(Collectors.toSet());
        if (!left.isEmpty()) {
            violations.add(left.size() + " hops had not happened " + when + ", such as "
                    + left.iterator().next());
        }
    }
}
