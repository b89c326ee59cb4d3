package io.awp.stress;

import io.awp.ErrorPolicy;
import io.awp.Frame;
import io.awp.Key;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.MessageType;
import io.awp.WorkerContext;
import io.awp.WorkerPool;
import io.awp.stress.Graph.Hop;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;

/** The handler of one key of a {@link Graph}. It checks each hop and emits the next ones, and may stall or throw among them. */
final class GraphNode implements KeyHandler {
    static final MessageType<Letter> LETTER = MessageType.of(1, Letter.class);

    /** More than a letter takes without its padding. */
    private static final int FIXED_BYTES = 48;

    /** A hop with its place among all that its sender has sent. */
    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    record Letter(Hop hop, long sender, long number, byte[] padding) {}

    /** Numbers frames that must keep their order on the way to any one key. */
    record Sender(long id, AtomicLong sent) {
        Letter letter(Hop hop, int maxPayload) {
            byte[] padding = new byte[Math.floorMod(hop.id(), maxPayload - FIXED_BYTES + 1)];
            return new Letter(hop, id, sent.incrementAndGet(), padding);
        }
    }

    private final Graph graph;
    private final KeyContext context;
    private final Sender sender;
    private final GraphLedger ledger;
    private final Violations violations;
    private final SplittableRandom random;
    private final Map<Long, Long> lastNumbers = new HashMap<>();

    /** These may have been retired since, and the pool must then find their successors. */
    private final Map<Integer, Key> keptKeys = new HashMap<>();

    GraphNode(Graph graph, KeyContext context, Sender sender, long seed, GraphLedger ledger, Violations violations) {
        this.graph = graph;
        this.context = context;
        this.sender = sender;
        this.ledger = ledger;
        this.violations = violations;
        this.random = new SplittableRandom(seed);
    }

    static Key key(WorkerPool pool, int node) {
        return pool.key("graph", Integer.toString(node));
    }

    @Override
    public void onFrame(Frame frame) {
        Letter letter = frame.as(LETTER);
        Hop hop = letter.hop();
        violations.expect("the node of a hop", Integer.parseInt(context.key().symbol()), hop.node());
        List<Hop> next = graph.next(hop);
        int stallsAt = isFaultDue() ? random.nextInt(next.size() + 1) : -1;
        for (int i = 0; i <= next.size(); i++) {
            if (i == stallsAt) {
                StatefulHandler.stall(random);
            }
            if (i < next.size()) {
                emit(next.get(i));
            }
        }
        boolean failsShard = graph.errorPolicy() == ErrorPolicy.FAIL_SHARD;
        boolean fails = isFaultDue() || (stallsAt >= 0 && random.nextInt(4) == 0);
        if (failsShard) {
            // The retry emits the same hops, so any that got out of this call will come twice.
            if (fails && ledger.tryFail(hop)) {
                throw new FaultyHandler.PlannedException();
            }
            ledger.passed(hop);
        }
        Long last = lastNumbers.put(letter.sender(), letter.number());
        if (last != null && last >= letter.number()) {
            violations.add(context.key() + " got frame " + letter.number() + " of sender " + letter.sender()
                    + " after its frame " + last);
        }
        ledger.handled(hop);
        if (fails && !failsShard) {
            throw new FaultyHandler.PlannedException();
        }
    }

    private boolean isFaultDue() {
        return random.nextInt(graph.faultEvery()) == 0;
    }

    private void emit(Hop hop) {
        WorkerContext worker = context.worker();
        Key key = random.nextBoolean()
                ? key(worker.pool(), hop.node())
                : keptKeys.computeIfAbsent(hop.node(), node -> key(worker.pool(), node));
        worker.emit(key, LETTER, sender.letter(hop, graph.maxPayload()));
    }
}
