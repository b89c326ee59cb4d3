package io.awp.examples.demo;

import io.awp.FrameHandler;
import io.awp.PoolMetrics;
import io.awp.ShutdownReport;
import io.awp.WorkerContext;
import io.awp.WorkerPool;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** One pass of a source through a new pool. */
final class Run {
    /** Large rings and {@code --work-nanos} can make an honest drain very long. */
    private static final Duration DRAIN = Duration.ofDays(1);

    private static final Duration HALT = Duration.ofSeconds(5);
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(5);

    private final Source source;
    private final Pacer pacer;
    private final PoolOptions options;
    private final UnaryOperator<FrameHandler> aroundHandler;
    private final Map<Integer, RecordingHandler> handlers = new ConcurrentHashMap<>();
    private final PoolEvents events = new PoolEvents();
    private final AtomicReference<String> firstError = new AtomicReference<>();

    Run(Source source, Pacer pacer, PoolOptions options, UnaryOperator<FrameHandler> aroundHandler) {
        this.source = source;
        this.pacer = pacer;
        this.options = options;
        this.aroundHandler = aroundHandler;
    }

    /** Sends the whole source, and times each frame after the first {@code warmupFrames}. */
    Outcome execute(long warmupFrames, PrintWriter progressOut) {
        // A wrong pointer must not leave an empty run in the directory, which the next try could then not use.
        Message first = options.records() ? source.next() : null;
        return execute(/* timestamps= */ true, sender -> sender.sendAll(first, warmupFrames), progressOut);
    }

    /** Does {@link Sender#pace}. */
    Outcome pace(Tape tape, Settling settling, long timedFrames, PrintWriter progressOut) {
        return execute(/* timestamps= */ true, sender -> sender.pace(tape, settling, timedFrames), progressOut);
    }

    /** Sends a tape as fast as the pool takes it, and times no single frame. */
    Outcome saturate(Tape tape, Duration time, PrintWriter progressOut) {
        return execute(/* timestamps= */ false, sender -> sender.saturate(tape, time), progressOut);
    }

    private Outcome execute(boolean timestamps, Consumer<Sender> sending, PrintWriter progressOut) {
        WorkerPool pool = options.start(WorkerPool.builder()
                .name("demo")
                .timestamps(timestamps)
                .drainOnExit(false) // Ctrl-C should end a measurement at once.
                .listener(events)
                .handlerFactory(this::newHandler)
                .errorHandler((frame, error) -> firstError.compareAndSet(null, error.toString())));
        try (Progress progress = new Progress(
                progressOut, PROGRESS_INTERVAL, () -> pool.metrics().processed(), source)) {
            Sender sender = new Sender(pool, source, pacer, options);
            sending.accept(sender);
            ShutdownReport shutdown = pool.shutdown(DRAIN);
            long elapsedNanos = System.nanoTime() - sender.startNanos();
            sender.completeLedger();
            return outcome(sender, pool.metrics(), shutdown, elapsedNanos);
        } catch (RuntimeException e) {
            // A failed recording fails every shard, so the send throws. The event has the cause.
            pool.halt(HALT);
            String failure = events.recordingFailure();
            if (failure == null) {
                throw e;
            }
            throw new BadInputException(PoolOptions.inOptionNames(failure), e);
        } finally {
            pool.halt(HALT);
        }
    }

    private FrameHandler newHandler(WorkerContext worker) {
        return aroundHandler.apply(
                handlers.computeIfAbsent(worker.index(), unused -> new RecordingHandler(options.workNanos())));
    }

    private Outcome outcome(Sender sender, PoolMetrics metrics, ShutdownReport shutdown, long elapsedNanos) {
        // The pool counts the making of handlers as busy time, which would swamp a short run's.
        PoolMetrics atStart = sender.metricsAtStart();
        List<Outcome.ThreadLoad> threads = metrics.threads().stream()
                .map(thread -> {
                    Duration before = atStart.threads().get(thread.index()).busyTime();
                    return new Outcome.ThreadLoad(thread, thread.busyTime().minus(before));
                })
                .toList();
        List<Outcome.Worker> workers = metrics.workers().stream()
                .map(worker -> {
                    RecordingHandler handler = Objects.requireNonNull(handlers.get(worker.index()));
                    Duration before = atStart.workers().get(worker.index()).busyTime();
                    return new Outcome.Worker(
                            worker,
                            handler.ledger(),
                            handler.latency(),
                            sender.foundFull(worker.shard()),
                            worker.busyTime().minus(before));
                })
                .toList();

        List<String> faults = new ArrayList<>();
        long sent = sender.ledger().frames();
        if (shutdown.errors() > 0) {
            faults.add("the handler failed on " + Units.count(shutdown.errors(), "frame") + ", first with "
                    + firstError.get());
        } else if (!shutdown.isClean() || shutdown.submitted() != sent || shutdown.processed() != sent) {
            faults.add("sent " + Units.count(sent, "frame") + ", but the pool reports: " + shutdown);
        }
        List<Ledger> received = workers.stream().map(Outcome.Worker::received).toList();
        faults.addAll(Verifier.faults(sender.ledger(), received, options.keepsOrder()));
        return new Outcome(
                sender.ledger(),
                sender.lateness(),
                workers,
                metrics.shards(),
                threads,
                metrics.moves(),
                events,
                elapsedNanos,
                faults);
    }
}
