package io.awp.examples.exchange;

import io.awp.Key;
import io.awp.WorkerPool;
import java.util.List;
import java.util.stream.IntStream;

/** Each stage is a feed, whose keys are labelled with the number of an account or a symbol. */
final class Stages {
    static final int ACCOUNTS = 256;
    static final int SYMBOLS = 16;

    static final String RISK = "risk";
    static final String MATCH = "match";
    static final String COPY = "copy";

    /** These are made once, so that finding a key allocates nothing. */
    private static final List<String> LABELS =
            IntStream.range(0, ACCOUNTS).mapToObj(Integer::toString).toList();

    private Stages() {}

    static Key account(WorkerPool pool, int account) {
        return pool.key(RISK, LABELS.get(account));
    }

    static Key market(WorkerPool pool, int symbol) {
        return pool.key(MATCH, LABELS.get(symbol));
    }

    static Key dropCopy(WorkerPool pool) {
        return pool.key(COPY, "0");
    }

    static int number(Key key) {
        return Integer.parseInt(key.symbol());
    }
}
