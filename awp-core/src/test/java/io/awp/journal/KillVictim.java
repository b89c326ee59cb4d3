package io.awp.journal;

import io.awp.Claim;
import io.awp.ErrorPolicy;
import io.awp.Frame;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RingMode;
import io.awp.StallPolicy;
import io.awp.WorkerPool;
import io.awp.journal.KillScript.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** The JVM that records under load until it is killed. Its arguments are a seed, the directory to record to, and its books. */
final class KillVictim {
    private final KillPlan plan;
    private final KillBooks books;

    private KillVictim(KillPlan plan, KillBooks books) {
        this.plan = plan;
        this.books = books;
    }

    public static void main(String[] args) throws IOException {
        KillVictim victim = new KillVictim(KillPlan.of(Long.parseLong(args[0])), new KillBooks(Path.of(args[2])));
        WorkerPool pool = victim.builder().recordTo(Path.of(args[1])).start();
        for (int i = 0; i < victim.plan.producers(); i++) {
            int producer = i;
            Thread thread = new Thread(() -> victim.produce(pool, producer), "producer-" + i);
            thread.setUncaughtExceptionHandler((failed, error) -> {
                error.printStackTrace(System.err);
                Runtime.getRuntime().halt(1);
            });
            thread.start();
        }
        // The input ends if the test's JVM dies, and this one must not outlive it.
        System.in.readAllBytes();
        Runtime.getRuntime().halt(2);
    }

    private WorkerPool.Builder builder() {
        WorkerPool.Builder builder = WorkerPool.builder()
                .errorPolicy(ErrorPolicy.RESTART)
                .workers(plan.workers())
                .threads(plan.threads())
                .ringBytes(plan.ringBytes())
                .ringMode(plan.singleProducer() ? RingMode.SPSC : RingMode.MPSC)
                .router((feed, symbol, shards) -> symbol.charAt(0) - '0')
                .timestamps(plan.timestamps())
                .stallThreshold(plan.stalls() ? Duration.ofMillis(10) : Duration.ofHours(1))
                .stallPolicy(StallPolicy.RESTART)
                .stallGrace(Duration.ZERO)
                .supervisorInterval(Duration.ofMillis(2))
                .restartBudget(1_000, Duration.ofMillis(1))
                .maxAbandonedThreads(1_000)
                .errorHandler((frame, error) -> {})
                .listener(event -> {});
        if (plan.recordLimit() != 0) {
            builder.recordLimit(plan.recordLimit());
        }
        if (plan.conflation()) {
            builder.conflatedFeeds(KillScript.MAX_PAYLOAD, KillScript.CONFLATED_FEED);
        }
        return plan.perKey()
                ? builder.handlerPerKey(context -> this::handle)
                : builder.tickInterval(Duration.ofMillis(5)).handlerFactory(worker -> this::handle);
    }

    private void handle(Frame frame) throws IOException {
        int id = (int) frame.getLong(0);
        books.noteCall(id, KillBooks.digest(frame, plan));
        long fate = KillScript.hash(plan.seed() ^ ((long) id << 32)) >>> 1;
        boolean finale = plan.finale() == KillPlan.Finale.STUCK_CALL && id == KillScript.finaleId(plan);
        if (finale || (plan.stalls() && fate % 1_999 == 0)) {
            blockForEver();
        } else if (plan.errors() && fate % 997 == 1) {
            throw new LinkageError("planned");
        } else if (plan.errors() && fate % 211 == 2) {
            throw new IOException("planned");
        } else if (fate % plan.slowOneIn() == 3) {
            LockSupport.parkNanos(20_000);
        }
    }

    private void produce(WorkerPool pool, int index) {
        KillScript script = new KillScript(plan, index);
        Producer producer = pool.newProducer();
        for (int i = 0; i < KillBooks.MAX_STEPS; i++) {
            Step step = script.next();
            books.begin(step);
            perform(pool, producer, step);
            books.finish(step);
        }
    }

    private void perform(WorkerPool pool, Producer producer, Step step) {
        Key key = step.symbol().isEmpty() ? pool.keyForShard(step.shard()) : pool.key(step.feed(), step.symbol());
        switch (step.action()) {
            case SUBMIT -> {
                byte[] payload = step.payload(0);
                pool.submit(key, payload, 0, payload.length, step.flags(0));
            }
            case COMMIT -> write(producer, key, step).commit(step.payload(step.frames() - 1).length);
            case ABORT -> write(producer, key, step).abort();
            case LEAVE_OPEN -> {
                write(producer, key, step);
                books.noteOpenClaim();
                blockForEver();
            }
            case TASK -> pool.executor(key).execute(() -> {});
            case URGENT_TASK -> pool.executor(key).executeUrgently(() -> {});
            case RETIRE -> pool.retire(key);
            case MOVE -> pool.moveWorker(step.shard(), step.index() % plan.threads());
        }
    }

    /** Writes the step's frames into a claim that is larger than they need, and leaves it open at the last. */
    private static Claim write(Producer producer, Key key, Step step) {
        Claim claim = step.frames() == 1
                ? producer.claim(key, KillScript.MAX_PAYLOAD)
                : producer.claimUnit(key, KillScript.MAX_UNIT, KillScript.MAX_PAYLOAD);
        for (int part = 0; part < step.frames(); part++) {
            byte[] payload = step.payload(part);
            claim.putBytes(0, payload, 0, payload.length).flags(step.flags(part));
            if (part < step.frames() - 1) {
                claim.next(payload.length);
            }
        }
        return claim;
    }

    private static void blockForEver() {
        new Semaphore(0).acquireUninterruptibly();
    }
}
