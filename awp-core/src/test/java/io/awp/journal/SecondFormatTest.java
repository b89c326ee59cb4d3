package io.awp.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.awp.ErrorPolicy;
import io.awp.Frame;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.MessageType;
import io.awp.Stateful;
import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every release resumes from this recording of the format's version 2. It must never be regenerated or edited: if a test here
 * fails, the reader has broken users' recordings.
 *
 * <p>Its first process ended cleanly, with a snapshot. The second had a frame fail its shard and skipped it, and then died in a
 * call, with a backlog, a conflated frame and an accepted retirement behind that. The third died in the same call.
 */
class SecondFormatTest {
    private static final MessageType<Deposit> DEPOSIT = MessageType.of(1, Deposit.class);

    private final Map<String, Account> accounts = new ConcurrentSkipListMap<>();
    private final List<String> calls = new CopyOnWriteArrayList<>();
    private long now = 1_000;

    private record Deposit(int amount) {}

    /** Each deposit to an account sets a timer, and is passed on to the total. */
    private final class Account implements KeyHandler, Stateful {
        private final KeyContext context;
        private int balance;

        Account(KeyContext context) {
            this.context = context;
            accounts.put(context.key() + " #" + context.key().id(), this);
        }

        @Override
        public void onFrame(Frame frame) {
            int amount = frame.as(DEPOSIT).amount();
            if (!context.worker().isReplay() && !frame.key().feed().equals("total")) {
                calls.add(frame.key() + " " + amount + " at " + frame.sequence()
                        + (frame.isRedelivered() ? " again" : ""));
            }
            balance += amount;
            if (frame.key().feed().equals("account")) {
                context.schedule(1, context.nanoTime() + amount);
                context.worker().emit(context.worker().pool().key("total", "all"), frame);
            }
        }

        @Override
        public void onTimer(int timer, long deadlineNanos) {
            calls.add(context.key() + " timer " + deadlineNanos);
        }

        @Override
        public void onRetired() {
            calls.add(context.key() + " retired");
        }

        @Override
        public void save(DataOutput out) throws IOException {
            out.writeInt(balance);
        }

        @Override
        public void restore(DataInput in) throws IOException {
            balance = in.readInt();
        }
    }

    private WorkerPool.Builder service(Path directory) {
        return WorkerPool.builder()
                .name("fixture")
                .workers(2)
                .ringBytes(4096)
                .router((feed, symbol, shards) -> feed.equals("total") ? 1 : 0)
                .conflatedFeeds(16, "quote")
                .timestamps(true)
                .clock(() -> now)
                .errorPolicy(ErrorPolicy.FAIL_SHARD)
                .handlerPerKey(Account::new)
                .resumeFrom(directory)
                .snapshotEvery(32 * 1024);
    }

    @Test
    void aPoolResumesFromIt(@TempDir Path directory) throws IOException {
        try (ThreadlessPool pool = service(Fixtures.copy("resumed", directory)).startThreadless()) {
            pool.drain();
            now = 2_000;
            pool.drain();
        }

        assertThat(calls)
                .containsExactly(
                        "account/A 8 at 4 again",
                        "account/B 16 at 5",
                        "quote/Q 7 at 1",
                        "account/B retired",
                        "account/A timer 1008");
        assertThat(accounts.entrySet())
                .map(account -> account.getKey() + " " + account.getValue().balance)
                .containsExactly("account/A #0 13", "account/B #1 18", "quote/Q #2 12", "total/all #3 31");
    }

    @Test
    void itOpensAndHoldsEveryRecordThatTheFirstFormatLacks() throws IOException {
        Set<Integer> types = new TreeSet<>();
        for (Path file : Fixtures.files(Fixtures.path("resumed"))) {
            ByteBuffer bytes = Fixtures.read(file);
            Fixtures.records(bytes).forEach(at -> types.add((int) bytes.get(at + 8)));
        }
        assertThat(types).contains(18, 19, 20);

        try (Journal journal = Journal.open(Fixtures.path("resumed"))) {
            assertThat(journal.ending()).isEqualTo(Journal.Ending.DIED);
            assertThat(journal.shards()).allMatch(shard -> shard.snapshots().size() == 1);
            assertThat(journal.shards().get(0).runningCall().orElseThrow())
                    .hasToString("frame 4 of account/A, still running");
            assertThat(journal.unhandled())
                    .map(frame -> frame.as(DEPOSIT).amount())
                    .containsExactly(16, 7);
        }
    }
}
