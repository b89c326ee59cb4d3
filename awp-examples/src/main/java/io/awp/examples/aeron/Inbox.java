package io.awp.examples.aeron;

import io.aeron.ControlledFragmentAssembler;
import io.aeron.Subscription;
import io.aeron.logbuffer.ControlledFragmentHandler;
import io.aeron.logbuffer.ControlledFragmentHandler.Action;
import io.aeron.logbuffer.Header;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Polls a subscription for whole messages, and loses none. A bare poll would deliver a message over the MTU in fragments,
 * and would log a handler's exception and move past its message. It is for one thread.
 */
final class Inbox {
    private static final int FRAGMENTS_PER_POLL = 256;

    private final Subscription subscription;
    private final ControlledFragmentAssembler assembler = new ControlledFragmentAssembler(this::deliver);
    private ControlledFragmentHandler handler = (buffer, offset, length, header) -> Action.ABORT;
    private @Nullable RuntimeException failure;

    Inbox(Subscription subscription) {
        this.subscription = subscription;
    }

    /**
     * Passes messages to a handler, and returns the number of fragments read. If the handler aborts or throws, its message
     * is the first of the next poll, and the throw reaches the caller.
     */
    int poll(ControlledFragmentHandler messageHandler) {
        handler = messageHandler;
        int fragments = subscription.controlledPoll(assembler, FRAGMENTS_PER_POLL);
        RuntimeException thrown = failure;
        if (thrown != null) {
            failure = null;
            throw thrown;
        }
        return fragments;
    }

    /** The catch must be inside the assembler, which keeps a message's earlier fragments only if it sees the abort. */
    private Action deliver(DirectBuffer buffer, int offset, int length, Header header) {
        try {
            return handler.onFragment(buffer, offset, length, header);
        } catch (RuntimeException e) {
            failure = e;
            return Action.ABORT;
        }
    }
}
