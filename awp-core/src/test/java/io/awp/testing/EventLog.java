package io.awp.testing;

import io.awp.PoolEvent;
import io.awp.PoolEvent.Kind;
import io.awp.PoolListener;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A listener that remembers each event. */
public final class EventLog implements PoolListener {
    private final Queue<PoolEvent> events = new ConcurrentLinkedQueue<>();

    @Override
    public void onEvent(PoolEvent event) {
        events.add(event);
    }

    /** Returns the kinds of the events so far, in order. */
    public List<Kind> kinds() {
        return events.stream().map(PoolEvent::kind).toList();
    }

    /** Returns the events of one kind so far, in order. */
    public List<PoolEvent> all(Kind kind) {
        return events.stream().filter(event -> event.kind() == kind).toList();
    }

    /** Waits for the first event of a kind. */
    public PoolEvent await(Kind kind) {
        return await(kind, 1);
    }

    /** Waits until there are this many events of a kind, and returns the last of those. */
    public PoolEvent await(Kind kind, int count) {
        Await.until(kind + " is reported " + count + " times", () -> all(kind).size() >= count);
        return all(kind).get(count - 1);
    }
}
