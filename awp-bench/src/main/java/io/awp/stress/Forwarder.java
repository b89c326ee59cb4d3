package io.awp.stress;

import io.awp.Claim;
import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.Key;
import io.awp.Producer;
import io.awp.RejectedException;
import io.awp.WorkerPool;
import io.awp.stress.PipelineLedger.Step;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The first stage of a {@link Pipeline}: it passes each frame on, and misbehaves before, during and after that. */
final class Forwarder implements FrameHandler {
    /** Enough for the second pool's rings to wrap. */
    private static final int FRAMES_TO_OUTLAST = 500;

    private static final long PAUSE_NANOS = 500_000;

    private final Pipeline pipeline;
    private final WorkerPool next;
    private final Producer producer;
    private final PipelineLedger ledger;
    private final Violations violations;
    private final SplittableRandom random;

    Forwarder(
            Pipeline pipeline,
            WorkerPool next,
            Producer producer,
            long seed,
            PipelineLedger ledger,
            Violations violations) {
        this.pipeline = pipeline;
        this.next = next;
        this.producer = producer;
        this.ledger = ledger;
        this.violations = violations;
        this.random = new SplittableRandom(seed);
    }

    @Override
    public void onFrame(Frame frame) throws InterruptedException {
        ledger.mark(frame, Step.HANDLED_FIRST);
        if (isFaultDue(4)) {
            FaultyHandler.misbehave(frame, random, violations);
        }
        try {
            passOn(frame);
        } catch (RejectedException | IllegalStateException e) {
            if (!isJustified(e, frame)) {
                violations.threw("passing on " + frame, e);
            }
            throw new FaultyHandler.PlannedException();
        }
        ledger.mark(frame, Step.PASSED_ON);
        if (isFaultDue(4)) {
            FaultyHandler.misbehave(frame, random, violations);
        }
    }

    private boolean isFaultDue(int rarity) {
        return random.nextInt(pipeline.faultEvery() * rarity) == 0;
    }

    /** Above all, a replacement must never be refused for what the worker before it has left behind. */
    private boolean isJustified(RuntimeException refusal, Frame frame) {
        if (refusal instanceof RejectedException rejected) {
            return rejected.reason() == RejectedException.Reason.INTERRUPTED
                    || (rejected.reason() == RejectedException.Reason.CLOSED
                            && (pipeline.cutShort() || frame.isAbandoned()));
        }
        return frame.isAbandoned();
    }

    private void passOn(Frame frame) {
        Key key = next.key(frame.key().feed(), frame.key().symbol());
        byte[] bytes = frame.toByteArray();
        if (random.nextBoolean()) {
            next.submit(key, bytes);
            return;
        }
        Claim claim = producer.claim(key, bytes.length);
        if (isFaultDue(1)) {
            misbehaveWith(claim, frame);
        }
        claim.putBytes(0, bytes, 0, bytes.length).commit();
    }

    private void misbehaveWith(Claim claim, Frame frame) {
        if (random.nextInt(4) == 0) {
            // The worker dies with the claim open.
            throw new FaultyHandler.PlannedError();
        }
        if (random.nextBoolean()) {
            FaultyHandler.stallOn(frame, random, violations);
        } else {
            awaitAbandonment(frame);
            scribbleOn(claim);
        }
        if (random.nextInt(3) == 0) {
            // Only a call that has no next frame can afford to leave its claim open.
            if (!frame.isAbandoned() || random.nextBoolean()) {
                claim.abort();
            }
            throw new FaultyHandler.PlannedException();
        }
    }

    /** A stall of a fixed length would seldom be long enough on a busy machine, where the supervisor runs late. */
    private void awaitAbandonment(Frame frame) {
        long giveUpAt = System.nanoTime() + ThreadSet.PATIENCE.toNanos() / 2;
        while (!frame.isAbandoned()) {
            if (System.nanoTime() - giveUpAt > 0) {
                violations.add("the stuck call for " + frame + " was not abandoned");
                return;
            }
            pause();
        }
    }

    private static void pause() {
        Thread.interrupted();
        LockSupport.parkNanos(PAUSE_NANOS);
    }

    /** Keeps writing while later frames go by. The pipeline hangs unless the second pool steps over the claim. */
    private void scribbleOn(Claim claim) {
        byte[] junk = new byte[claim.length()];
        Arrays.fill(junk, (byte) -1);
        BooleanSupplier outlasted = ledger.afterArrivals(FRAMES_TO_OUTLAST);
        while (!outlasted.getAsBoolean()) {
            claim.putBytes(0, junk, 0, junk.length);
            pause();
        }
    }
}
