package io.awp.sweep;

import io.awp.Claim;
import io.awp.Producer;
import io.awp.ThreadlessPool;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * A call to make while the stack or the heap is short. It enters what was accepted in the books with a plain store, as a
 * further call might overflow. Once an attempt has thrown, {@link #prepare} and {@link #follow} allocate nothing.
 */
enum Step {
    SUBMIT {
        @Override
        void perform(Subject on) {
            on.pool.submit(on.key, on.payload);
            on.accepted[on.id] = true;
        }
    },
    /** A whole claim, with no help afterwards. */
    CLAIM {
        @Override
        void perform(Subject on) {
            claim(on, on.producer);
        }
    },
    OPEN {
        @Override
        void perform(Subject on) {
            on.claim = on.producer.claim(on.key, Subject.LENGTH);
        }

        @Override
        void follow(Subject on, boolean threw) {
            if (!threw) {
                on.claim.putBytes(0, on.payload, 0, Subject.LENGTH).commit();
                on.accepted[on.id] = true;
            }
        }
    },
    COMMIT {
        @Override
        void prepare(Subject on) {
            on.openClaim();
        }

        @Override
        void perform(Subject on) {
            on.claim.commit();
            on.accepted[on.id] = true;
        }

        @Override
        void follow(Subject on, boolean threw) {
            on.claim.close();
        }
    },
    CLOSE {
        @Override
        void prepare(Subject on) {
            on.openClaim();
        }

        @Override
        void perform(Subject on) {
            on.claim.close();
        }

        @Override
        void follow(Subject on, boolean threw) {
            if (threw) {
                on.claim.close();
            }
        }
    },
    /** A producer's whole life, so its claim takes the slow path. */
    NEW_PRODUCER {
        @Override
        void perform(Subject on) {
            try (Producer producer = on.pool.newProducer()) {
                claim(on, producer);
            }
        }
    },
    TASK {
        @Override
        void perform(Subject on) {
            on.pool.executor(on.key).execute(on.task);
            on.accepted[on.id] = true;
        }
    },
    KEY {
        @Override
        void perform(Subject on) {
            on.fresh = on.pool.key(Subject.FEED, on.label);
        }

        @Override
        void follow(Subject on, boolean threw) {
            if (!threw) {
                on.useFreshKey();
            } else if (on.pool.findKey(Subject.FEED, on.label) != null) {
                throw new AssertionError("a call that threw made its key");
            }
        }
    },
    RETIRE {
        @Override
        void prepare(Subject on) {
            if (on.fresh.isRetired()) {
                on.fresh = on.pool.key(Subject.FEED, on.label);
                on.send(on.fresh);
            }
        }

        @Override
        void perform(Subject on) {
            on.pool.retire(on.fresh);
            on.retirements++;
        }

        @Override
        void follow(Subject on, boolean threw) {
            if (on.fresh.isRetired() == threw) {
                throw new AssertionError("a key must be retired if and only if the call returned");
            }
        }
    },
    POLL {
        @Override
        void prepare(Subject on) {
            on.send(on.key);
            on.pool.executor(on.key).execute(on.task);
            on.accepted[on.task.id] = true;
        }

        @Override
        void perform(Subject on) {
            ((ThreadlessPool) on.pool).poll();
        }
    },
    /** A poll whose handler throws an error. */
    FAILING_POLL {
        @Override
        void prepare(Subject on) {
            on.sendPoison();
        }

        @Override
        void perform(Subject on) {
            try {
                ((ThreadlessPool) on.pool).poll();
            } catch (Subject.Poison expected) {
                // The poll has got to its end.
            }
        }
    },
    /**
     * A frame kills its worker, and the supervisor replaces that. The attempt fails if the new one is slow to come
     * while room is short.
     */
    RESTART {
        @Override
        void perform(Subject on) {
            if (on.poisons < on.starts.get()) {
                on.poison[on.id] = true;
                on.pool.submit(on.key, on.payload);
                on.accepted[on.id] = true;
                on.poisons++;
            }
            for (int naps = 0; on.poisons == on.starts.get(); naps++) {
                if (naps == (on.hasRoom ? 2_000 : 10)) {
                    throw on.notYet;
                }
                LockSupport.parkNanos(500_000);
            }
        }
    },
    SHUTDOWN {
        @Override
        void prepare(Subject on) {
            if (!on.shutdownTried) {
                on.send(on.key);
                on.send(on.key);
                on.shutdownTried = true;
            }
        }

        @Override
        void perform(Subject on) {
            on.pool.shutdown(SHORT);
        }
    };

    /** A caller may wait this long for a supervisor that has no heap to work with. */
    private static final Duration SHORT = Duration.ofMillis(50);

    /** Runs before each attempt, with stack to spare. */
    void prepare(Subject on) {}

    abstract void perform(Subject on);

    /** Runs after each attempt, with stack to spare. */
    void follow(Subject on, boolean threw) {}

    /** Whether each attempt may cost a thread or a pool. */
    boolean isCostly() {
        return this == RESTART || this == SHUTDOWN;
    }

    private static void claim(Subject on, Producer producer) {
        try (Claim claim = producer.claim(on.key, Subject.LENGTH)) {
            claim.putBytes(0, on.payload, 0, Subject.LENGTH).commit();
            on.accepted[on.id] = true;
        }
    }
}
