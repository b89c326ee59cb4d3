package io.awp.internal.feed;

import io.awp.PoolEvent;
import io.awp.internal.concurrent.Text;
import io.awp.internal.concurrent.Threads;
import io.awp.internal.dispatch.PoolContext;
import io.awp.internal.dispatch.Worker;
import io.awp.internal.dispatch.WorkerGroup;
import io.awp.internal.recording.Owner;
import io.awp.internal.ring.RingMemory;
import io.awp.internal.shard.Publication;
import java.io.IOException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Holds the directory of a pool's feeds. In rounds, it opens new files, looks at the writers' locks, and removes the files that
 * are done with. It has a thread for that, which keeps system calls off the worker.
 */
public final class FeedDirectory {
    private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Path directory;
    private final Owner owner;
    private final Origins origins;
    private final PoolContext context;
    private final Publication[] publications;
    private final FeedSource source;
    private final @Nullable Thread thread;

    // These are used under this object's monitor.
    private final Map<Path, Feed> feeds = new LinkedHashMap<>();

    /** Files that are done with but could not be removed. They keep their origins. */
    private final Set<Path> ignored = new HashSet<>();

    private boolean closed;
    private volatile boolean running;
    private long lastRound;

    /** Takes the directory, and plugs into a group that has not started. */
    @SuppressWarnings("NullAway") // Its parts only keep the reference.
    public FeedDirectory(Path directory, WorkerGroup group, Origins origins) {
        this.directory = directory;
        this.origins = origins;
        this.context = group.context();
        this.publications =
                group.shards().stream().map(unit -> unit.shard().publication()).toArray(Publication[]::new);
        boolean threadless = context.config().threadless();
        this.thread = threadless ? null : Threads.daemon(context.config().name() + "-feeds", this::watch);
        Worker first = group.workers().get(0);
        this.source = new FeedSource(first.shard(), threadless ? this::roundIfDue : null);
        first.takeInWith(source);
        this.owner = take(directory);
    }

    private static Owner take(Path directory) {
        try {
            if (!Files.isDirectory(directory)) {
                Files.createDirectories(
                        directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            }
            return Owner.take(directory);
        } catch (IOException | UnsupportedOperationException e) {
            throw new IllegalStateException(
                    "cannot accept feeds in " + Text.escape(directory.toString()) + ": " + Text.of(e), e);
        }
    }

    /** Starts the pool, and only then begins to take frames, so that a pool which fails to start takes none. */
    public void startAfter(Runnable startOfPool) {
        try {
            startOfPool.run();
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
        synchronized (this) {
            running = !closed;
        }
        round();
        if (thread != null) {
            thread.start();
        }
    }

    private void watch() {
        while (running) {
            LockSupport.parkNanos(this, ROUND_NANOS);
            var unused = Thread.interrupted();
            round();
        }
    }

    private void roundIfDue() {
        if (running && System.nanoTime() - lastRound >= ROUND_NANOS) {
            round();
        }
    }

    private synchronized void round() {
        lastRound = System.nanoTime();
        if (!running) {
            return;
        }
        try {
            removeEnded();
            feeds.forEach(FeedDirectory::inspect);
            openNew();
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            context.log().warn(() -> "cannot look for feeds in " + Text.escape(directory.toString()), e);
        }
        source.setFeeds(feeds.values().toArray(Feed[]::new));
    }

    /** Files that are bound come first, as they need the origins that they had. */
    private void openNew() throws IOException {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
            for (Path path : files) {
                if (path.toString().endsWith(FeedFormat.SUFFIX)
                        && !feeds.containsKey(path)
                        && !ignored.contains(path)) {
                    found.add(path);
                }
            }
        }
        found.removeIf(path -> open(path, true));
        for (Path path : found) {
            if (origins.isFull()) {
                context.log()
                        .warn(
                                () -> "the feed " + Text.escape(path.toString()) + " waits for another to end",
                                new IllegalStateException("a pool reads " + Origins.MAX_FEEDS + " feeds at most"));
                break;
            }
            open(path, false);
        }
    }

    /** Returns whether it has dealt with the file, by opening or refusing it. */
    private boolean open(Path path, boolean onlyIfBound) {
        FeedFile file = null;
        try {
            BasicFileAttributes attributes = attributesOf(path);
            if (!attributes.isRegularFile()) {
                throw new BadFeedException("it is not a regular file");
            }
            file = FeedFile.open(path, attributes.size());
            long binding = file.load(FeedFormat.BINDING);
            if (binding == 0 && onlyIfBound) {
                file.unmap();
                return false;
            }
            String name = String.valueOf(path.getFileName());
            int origin = binding == 0 ? origins.takeFree() : origins.takeBound(name, binding);
            Feed feed = new Feed(
                    file,
                    new FeedKeys(file, context.keys(), origins.resumes()),
                    publications,
                    RingMemory.maxPayload(context.config().rings().capacity()),
                    origin,
                    origins.arrived(origin));
            feed.attach(binding != 0, origins.binding(name, origin));
            feeds.put(path, feed);
        } catch (IOException | IllegalArgumentException | InternalError e) {
            if (file != null) {
                file.unmap();
            }
            setAside(path);
            report(path, "is closed: " + (e instanceof InternalError ? FeedFile.cutShort() : e).getMessage(), e);
        }
        return true;
    }

    private static BasicFileAttributes attributesOf(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    }

    private static void inspect(Path path, Feed feed) {
        try {
            if (attributesOf(path).size() != feed.file().size()) {
                feed.object(new BadFeedException("its file was cut short, or has grown"));
            } else if (!FeedFile.isLocked(path)) {
                feed.writerHasGone();
            }
        } catch (NoSuchFileException e) {
            feed.object(new BadFeedException("its file was deleted"));
        } catch (IOException | OverlappingFileLockException ignored) {
            // The lock is held in this JVM, or cannot be tested now. The next round tries again.
        }
    }

    private void removeEnded() {
        feeds.entrySet().removeIf(entry -> remove(entry.getKey(), entry.getValue()));
    }

    private boolean remove(Path path, Feed feed) {
        Feed.End end = feed.end();
        if (end == null) {
            return false;
        }
        if (end == Feed.End.REFUSED) {
            tellWriter(feed.file());
        }
        feed.file().unmap();
        if (end == Feed.End.LEFT) {
            ignored.add(path);
        } else if (end == Feed.End.REFUSED ? setAside(path) : delete(path)) {
            origins.free(feed.origin(), feed.arrived());
        }
        Throwable cause = feed.cause();
        if (cause != null) {
            report(path, "is closed: " + cause.getMessage(), cause);
        } else if (end == Feed.End.ORPHANED) {
            report(path, "has lost its writer; all that it committed has been taken", null);
        }
        return true;
    }

    private static void tellWriter(FeedFile file) {
        try {
            file.store(FeedFormat.REFUSED, 1);
        } catch (IOException | InternalError ignored) {
            // The writer also learns it from the loss of the file's name.
        }
    }

    /** Keeps a refused file under another name. Returns whether its old name has gone. */
    private boolean setAside(Path path) {
        try {
            Files.move(path, Path.of(path + FeedFormat.REFUSED_SUFFIX), StandardCopyOption.ATOMIC_MOVE);
            return true;
        } catch (IOException | InvalidPathException e) {
            return e instanceof NoSuchFileException || ignore(path);
        }
    }

    private boolean delete(Path path) {
        try {
            Files.deleteIfExists(path);
            return true;
        } catch (IOException e) {
            return ignore(path);
        }
    }

    private boolean ignore(Path path) {
        ignored.add(path);
        return false;
    }

    private void report(Path path, String what, @Nullable Throwable cause) {
        context.report(
                PoolEvent.Kind.FEED_FAILURE,
                publications[0].shard(),
                new IOException("the feed " + Text.escape(path.toString()) + " " + what, cause));
    }

    /** Lets go of the directory, which tells the writers that the pool has gone. It may be repeated. */
    public void close() {
        synchronized (this) {
            running = false;
            closed = true;
            removeEnded();
            try {
                owner.release();
            } catch (IOException e) {
                context.log().warn(() -> "cannot let go of " + Text.escape(directory.toString()), e);
            }
        }
        if (thread != null) {
            LockSupport.unpark(thread);
            Threads.join(thread, System.nanoTime() + ROUND_NANOS);
        }
    }
}
