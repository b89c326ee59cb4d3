package io.awp.stress;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.PoolMetrics;
import io.awp.Producer;
import io.awp.ShutdownReport;
import io.awp.WorkerPool;
import io.awp.stress.PipelineLedger.Step;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The life of the two pools of one {@link Pipeline}. */
final class PipelineRound {
    private static final int FRAMES_BETWEEN_MOVES = 50;

    private final Pipeline pipeline;
    private final Violations violations;
    private final PipelineLedger ledger;
    private final SplittableRandom random;
    private final AtomicLong seeds;
    private final ThreadSet workers;

    PipelineRound(Pipeline pipeline, Violations violations) {
        this.pipeline = pipeline;
        this.violations = violations;
        this.ledger = new PipelineLedger(pipeline.frames(), violations);
        this.random = new SplittableRandom(~pipeline.seed());
        this.seeds = new AtomicLong(random.nextLong());
        this.workers = new ThreadSet("worker", violations);
    }

    /** Runs and audits the round, and returns both pools' last metrics. */
    List<PoolMetrics> run() throws InterruptedException {
        WorkerPool second = pipeline.second()
                .builder()
                .handlerFactory(worker -> lastStage())
                .errorHandler((frame, error) -> onError(frame, error, Step.FAILED_SECOND))
                .threadFactory(workers)
                .start();
        List<Producer> kept = Stream.generate(second::newProducer)
                .limit(pipeline.first().workers())
                .toList();
        WorkerPool first = pipeline.first()
                .builder()
                .handlerFactory(worker -> new Forwarder(
                        pipeline,
                        second,
                        pipeline.keepsProducers() ? kept.get(worker.index()) : second.newProducer(),
                        seeds.incrementAndGet(),
                        ledger,
                        violations))
                .errorHandler((frame, error) -> onError(frame, error, Step.FAILED_FIRST))
                .threadFactory(workers)
                .start();
        int sent = feed(first, second);
        ledger.endFeed();
        if (!pipeline.cutShort() && random.nextBoolean()) {
            // As at an exit, the second pool drains while the first one's handlers still feed it.
            first.requestShutdown(ThreadSet.PATIENCE);
            second.requestShutdown(ThreadSet.PATIENCE);
        }
        ShutdownReport firstReport = drain(first);
        ShutdownReport secondReport = pipeline.cutShort() ? second.shutdown(Duration.ZERO) : drain(second);
        workers.join();
        ledger.audit(sent, firstReport, secondReport);
        return List.of(first.metrics(), second.metrics());
    }

    private FrameHandler lastStage() {
        SplittableRandom own = new SplittableRandom(seeds.incrementAndGet());
        return frame -> {
            ledger.mark(frame, Step.HANDLED_SECOND);
            if (own.nextInt(pipeline.faultEvery()) == 0) {
                FaultyHandler.misbehave(frame, own, violations);
            }
        };
    }

    private void onError(Frame frame, Throwable error, Step step) {
        ledger.mark(frame, step);
        FaultyHandler.expectPlanned(error, violations);
    }

    /** Returns the number of frames that the first pool has accepted. */
    private int feed(WorkerPool first, WorkerPool second) {
        Message message = new Message(pipeline.maxPayload());
        int cutAt = pipeline.cutShort() ? random.nextInt(pipeline.frames()) : -1;
        for (int serial = 0; serial < pipeline.frames(); serial++) {
            int key = random.nextInt(Feeder.KEYS);
            int length = random.nextInt(Message.MIN_LENGTH, pipeline.maxPayload() + 1);
            byte[] bytes = Arrays.copyOf(message.write(0, serial, key, length, random), length);
            if (!first.trySubmit(first.key(Feeder.FEED, Feeder.symbol(key)), bytes, ThreadSet.PATIENCE)) {
                violations.add("the pipeline hangs: " + first.dump() + second.dump());
                return serial;
            }
            if (serial == cutAt) {
                second.requestShutdown(Duration.ZERO);
            }
            if (pipeline.moves() && random.nextInt(FRAMES_BETWEEN_MOVES) == 0) {
                moveAWorker(first, pipeline.first());
                moveAWorker(second, pipeline.second());
            }
        }
        return pipeline.frames();
    }

    private void moveAWorker(WorkerPool pool, Pipeline.Stage stage) {
        pool.moveWorker(random.nextInt(stage.workers()), random.nextInt(stage.threads()));
    }

    private ShutdownReport drain(WorkerPool pool) {
        ShutdownReport report = Round.drain(pool, violations);
        if (report.shards().stream().anyMatch(shard -> shard.failure().isPresent())) {
            violations.add("a shard of the pipeline failed: " + report);
        }
        return report;
    }
}
