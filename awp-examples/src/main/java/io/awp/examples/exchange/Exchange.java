package io.awp.examples.exchange;

import io.awp.ErrorPolicy;
import io.awp.KeyContext;
import io.awp.KeyHandler;
import io.awp.WorkerPool;
import io.awp.examples.exchange.Messages.Order;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;

/**
 * An exchange on one pool. An order goes to its {@link Account} and on to its symbol's {@link Market}, whose trades go back
 * to both accounts and to the {@link DropCopy}.
 *
 * <pre>{@code
 * try (Exchange exchange = new Exchange(Exchange.settings().resumeFrom(directory), id -> {})) {
 *     exchange.send(exchange.nextOrder(0));
 * }
 * }</pre>
 */
public final class Exchange implements AutoCloseable {
    /** Gateway {@code g} sends the orders {@code g}, {@code g + GATEWAYS} and so on. */
    public static final int GATEWAYS = 2;

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    // The handlers by number. Other threads read their state only while the pool is quiet.
    final Map<Integer, Account> accounts = new ConcurrentHashMap<>();
    final Map<Integer, Market> markets = new ConcurrentHashMap<>();

    private final WorkerPool pool;

    /** Returns the pool's settings. Add {@code resumeFrom} for an exchange that outlives its process. */
    public static WorkerPool.Builder settings() {
        return WorkerPool.builder()
                .name("exchange")
                .workers(4)
                .threads(2)
                .ringBytes(128 << 10)
                .errorPolicy(ErrorPolicy.FAIL_SHARD);
    }

    /**
     * Starts the exchange, and returns when it has finished all that earlier runs accepted.
     *
     * @param onDone gets an order's id, on a worker, once its account has refused it or has booked all that it traded at
     *     once. After a crash it may get an id again
     */
    public Exchange(WorkerPool.Builder settings, LongConsumer onDone) {
        pool = settings.handlerPerKey(context -> newHandler(context, onDone)).start();
        try {
            awaitQuiet();
        } catch (IllegalStateException e) {
            pool.halt(Duration.ZERO);
            throw e;
        }
    }

    private KeyHandler newHandler(KeyContext context, LongConsumer onDone) {
        int number = Stages.number(context.key());
        return switch (context.key().feed()) {
            case Stages.RISK -> keep(accounts, number, new Account(context.worker(), onDone));
            case Stages.MATCH -> keep(markets, number, new Market(context.worker(), number));
            default -> new DropCopy();
        };
    }

    private static <T> T keep(Map<Integer, T> handlers, int number, T handler) {
        handlers.put(number, handler);
        return handler;
    }

    /**
     * Returns the id at which a gateway goes on: the one after the last that its accounts have had. A gateway sends in
     * order, and no accepted order is lost, so none before that is missing. Ask while the exchange is quiet.
     */
    public long nextOrder(int gateway) {
        return accounts.values().stream()
                .filter(account -> OrderFlow.gatewayOf(account.lastOrder) == gateway)
                .mapToLong(account -> account.lastOrder + GATEWAYS)
                .max()
                .orElse(gateway);
    }

    /** Sends the generated order with this id, and blocks while there is no room. */
    public void send(long id) {
        Order order = OrderFlow.order(id);
        pool.submit(Stages.account(pool, order.account()), Messages.ORDER, order);
    }

    /** Waits until every order that has been sent has passed through all stages. */
    public void awaitQuiet() {
        if (!pool.awaitHandled(PATIENCE)) {
            throw new IllegalStateException("the exchange has stopped short of its orders:\n" + pool.dump());
        }
    }

    /** Returns how many orders were over their account's limit. Ask while the exchange is quiet. */
    public long refused() {
        return accounts.values().stream().mapToLong(account -> account.refused).sum();
    }

    @Override
    public void close() {
        pool.close();
    }
}
