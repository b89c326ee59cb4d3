package io.awp.stress;

import io.awp.Frame;
import io.awp.Key;
import io.awp.WorkerContext;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;

/** Checks that each worker of a retired key's shard hears of it once, after its frames and before its id is reused. */
final class RetirementBook {
    private final int workersPerShard;
    private final Violations violations;
    private final Set<Key> retired = ConcurrentHashMap.newKeySet();

    /** The workers that have had each key's hook. */
    private final Map<Key, Set<Integer>> hooks = new ConcurrentHashMap<>();

    RetirementBook(int workersPerShard, Violations violations) {
        this.workersPerShard = workersPerShard;
        this.violations = violations;
    }

    /** Notes a call of {@code retire} that returned true. */
    void retired(Key key) {
        if (!retired.add(key)) {
            violations.add(key + " was retired twice");
        }
    }

    void hookCalled(Key key, WorkerContext worker) {
        if (!hooks.computeIfAbsent(key, first -> ConcurrentHashMap.newKeySet()).add(worker.index())) {
            violations.add("worker " + worker.index() + " got onKeyRetired for " + key + " twice");
        }
        if (worker.shard() != key.shard()) {
            violations.add("shard " + worker.shard() + " got onKeyRetired for " + key + " of shard " + key.shard());
        }
        for (int number = 0; number < Feeder.KEYS; number++) {
            Key live = worker.pool().findKey(Feeder.FEED, Feeder.symbol(number));
            if (live != null && !live.equals(key) && live.id() == key.id() && !worker.isAbandoned()) {
                violations.add(live + " took the id of " + key + " before onKeyRetired");
            }
        }
    }

    /** Call it last in the handler, so that it also finds a hook on another worker that overlaps the frame. */
    void frameEnding(Frame frame) {
        Key key = frame.key();
        if (key.isRetired() && hooks.containsKey(key) && !frame.isAbandoned()) {
            violations.add("onKeyRetired came before the end of " + frame);
        }
    }

    /** Checks the books. A shard that did not drain may have stopped short of some hooks. */
    void audit(IntPredicate drained) {
        for (Key key : hooks.keySet()) {
            if (!retired.contains(key)) {
                violations.add("onKeyRetired came for " + key + ", which was not retired");
            }
        }
        for (Key key : retired) {
            if (drained.test(key.shard())) {
                violations.expect(
                        "the number of onKeyRetired calls for " + key,
                        hooks.getOrDefault(key, Set.of()).size(),
                        workersPerShard);
            }
        }
    }
}
