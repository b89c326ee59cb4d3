package io.awp.examples.demo;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Compares the producer's ledger, made from the source's bytes, with the workers', made from the rings' bytes. */
final class Verifier {
    private Verifier() {}

    /**
     * Returns a line for each key that did not arrive as it was sent.
     *
     * @param ordered whether each key must reach one worker in order, or only arrive whole and once
     */
    static List<String> faults(Ledger sent, List<Ledger> workers, boolean ordered) {
        Map<Labels, List<Tally>> received = new LinkedHashMap<>();
        sent.tallies().keySet().forEach(labels -> received.put(labels, new ArrayList<>()));
        for (Ledger worker : workers) {
            worker.tallies()
                    .forEach((labels, tally) -> received.computeIfAbsent(labels, unused -> new ArrayList<>())
                            .add(tally));
        }
        List<String> faults = new ArrayList<>();
        received.forEach((labels, parts) -> {
            String fault = fault(sent.tallies().getOrDefault(labels, new Tally()), parts, ordered);
            if (fault != null) {
                faults.add(labels + ": " + fault);
            }
        });
        return faults;
    }

    private static @Nullable String fault(Tally sent, List<Tally> received, boolean ordered) {
        long frames = received.stream().mapToLong(Tally::frames).sum();
        if (frames != sent.frames()) {
            return "sent " + Units.count(sent.frames(), "frame") + ", received " + Units.count(frames);
        }
        if (received.stream().mapToLong(Tally::contentDigest).sum() != sent.contentDigest()) {
            return "the bytes received are not those sent";
        }
        if (ordered && received.size() > 1) {
            return "its frames went to " + received.size() + " workers";
        }
        if (ordered && received.get(0).orderDigest() != sent.orderDigest()) {
            return "its frames arrived out of order";
        }
        return null;
    }
}
