package io.awp.bench.contenders;

import io.awp.bench.work.Sink;
import io.awp.bench.work.Workload;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One single-threaded JDK executor for each worker, since a shared one would not keep a key's order. None can spin. */
public enum ExecutorSetup implements Setup {
    ARRAY_QUEUE("ArrayBlockingQueue, 8192 slots"),
    LINKED_QUEUE("LinkedBlockingQueue, 8192 slots"),
    FORK_JOIN("async mode, unbounded");

    private static final int SLOTS = 8192;

    private final String words;

    ExecutorSetup(String words) {
        this.words = words;
    }

    @Override
    public Contender start(Workload work, List<Sink> sinks) {
        List<ExecutorService> executors =
                Stream.generate(this::newExecutor).limit(sinks.size()).toList();
        for (int i = 0; i < executors.size(); i++) {
            int worker = i;
            CompletableFuture<Boolean> pinned = new CompletableFuture<>();
            executors.get(i).execute(() -> {
                work.pinThread(worker);
                pinned.complete(true);
            });
            pinned.join();
        }
        int[] routes = work.routes();
        int words = work.traffic().words();
        return new Contender() {
            @Override
            public Sender newSender() {
                return new Sender() {
                    @Override
                    public void send(int key, long stamp) {
                        execute(routes[key], Event.of(stamp, words));
                    }

                    @Override
                    public void send(int key, byte[] message) {
                        execute(routes[key], Event.of(message));
                    }
                };
            }

            private void execute(int worker, Event event) {
                Sink sink = sinks.get(worker);
                executors.get(worker).execute(() -> event.readInto(sink));
            }

            @Override
            public void close() {
                executors.forEach(ExecutorService::shutdown);
                try {
                    for (ExecutorService executor : executors) {
                        executor.awaitTermination(1, TimeUnit.MINUTES);
                    }
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            }
        };
    }

    private ExecutorService newExecutor() {
        if (this == FORK_JOIN) {
            return new ForkJoinPool(1, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, true);
        }
        BlockingQueue<Runnable> queue =
                this == ARRAY_QUEUE ? new ArrayBlockingQueue<>(SLOTS) : new LinkedBlockingQueue<>(SLOTS);
        return new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, queue, (task, full) -> {
            try {
                queue.put(task);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    @Override
    public String toString() {
        return words;
    }
}
