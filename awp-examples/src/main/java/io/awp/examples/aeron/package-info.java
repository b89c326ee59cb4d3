/**
 * Scales out over processes with Aeron. A {@link io.awp.examples.aeron.Publisher} partitions keys over two {@link
 * io.awp.examples.aeron.Subscriber}s, each of which feeds a pool of its own and sends back {@link
 * io.awp.examples.aeron.Status} messages.
 *
 * <pre>
 * publisher ── frames ──▶ subscriber ── trySubmit ──▶ ring ──▶ worker
 *     ▲────────  status  ──────┘
 * </pre>
 */
package io.awp.examples.aeron;
