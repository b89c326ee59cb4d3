package io.awp.examples.demo;

import io.awp.examples.Feeds;
import io.awp.examples.QuickStart;
import io.awp.examples.Stall;
import io.awp.examples.aeron.AeronExample;
import io.awp.examples.books.Books;
import io.awp.examples.exchange.ExchangeExample;
import io.awp.examples.feed.NativeExample;
import io.awp.examples.gateway.GatewayExample;
import io.awp.examples.modes.Mpmc;
import io.awp.examples.modes.Mpsc;
import io.awp.examples.modes.Spmc;
import io.awp.examples.modes.Spsc;
import io.awp.examples.socket.Gateway;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The examples by name. They are not subcommands, because the parser would then refuse {@code --mode spsc}. */
@SuppressWarnings("ImmutableEnumChecker") // Each Main is a reference to a static method.
enum Example {
    QUICKSTART("The README's example.", QuickStart::main),
    SPSC("One producer and one worker on a ring.", Spsc::main),
    MPSC("Several producers and one worker on a ring.", Mpsc::main),
    SPMC("One producer and several workers on a ring.", Spmc::main),
    MPMC("Several producers and several workers on a ring.", Mpmc::main),
    FEEDS("Several feed readers, and a broadcast feed with its own worker.", Feeds::main),
    BOOKS("Order books from SBE messages, queried through an executor.", Books::main),
    GATEWAY(
            "Books, gaps, bars and time-outs. It may take a Binance capture, --record or --replay.",
            GatewayExample::main),
    EXCHANGE("Risk, matching and fills on one pool, which resumes. Try --kill 20.", ExchangeExample::main),
    SOCKET("A socket polled by a pinned worker, and a second pool for blocking work.", Gateway::main),
    STALL("A stuck call that holds up only its key, seen in a Prometheus scrape.", Stall::main),
    NATIVE("Quotes from a C process and a Rust process, through shared memory.", NativeExample::main),
    AERON("Keys partitioned over two processes through Aeron. It has its own --help.", AeronExample::main);

    @FunctionalInterface
    private interface Main {
        void run(String[] args) throws Exception;
    }

    private final String description;
    private final Main main;

    Example(String description, Main main) {
        this.description = description;
        this.main = main;
    }

    static Optional<Example> named(String name) {
        return Stream.of(values())
                .filter(example -> example.command().equals(name))
                .findFirst();
    }

    static String names() {
        return Stream.of(values()).map(Example::command).collect(Collectors.joining(", "));
    }

    /** Returns a line of help for each example. */
    static String[] help() {
        return Stream.of(values())
                .map(example -> String.format("  %-11s %s", example.command(), example.description))
                .toArray(String[]::new);
    }

    void run(String[] args) throws Exception {
        if (args.length > 0 && this != AERON && this != GATEWAY && this != EXCHANGE) {
            System.err.println("demo: " + command() + " takes no arguments, but got '" + args[0] + "'");
            System.exit(Demo.BAD_INPUT);
        }
        main.run(args);
    }

    String command() {
        return name().toLowerCase(Locale.ROOT);
    }
}
