package io.awp.examples.books;

import io.awp.Claim;
import io.awp.Key;
import io.awp.Producer;
import io.awp.examples.books.sbe.DepthEncoder;
import io.awp.examples.books.sbe.MessageHeaderEncoder;
import io.awp.examples.books.sbe.Side;
import io.awp.examples.books.sbe.TradeEncoder;

/** Encodes one feed thread's messages straight into the ring. */
final class FeedWriter {
    private final MessageHeaderEncoder header = new MessageHeaderEncoder();
    private final TradeEncoder trade = new TradeEncoder();
    private final DepthEncoder depth = new DepthEncoder();
    private final Producer producer;

    FeedWriter(Producer producer) {
        this.producer = producer;
    }

    void trade(Key key, long price, long quantity) {
        try (Claim claim = producer.claim(key, MessageHeaderEncoder.ENCODED_LENGTH + TradeEncoder.BLOCK_LENGTH)) {
            trade.wrapAndApplyHeader(claim.asDirectBuffer(), 0, header)
                    .price(price)
                    .quantity(quantity);
            claim.commit();
        }
    }

    void depth(Key key, Side side, long price, long quantity) {
        try (Claim claim = producer.claim(key, MessageHeaderEncoder.ENCODED_LENGTH + DepthEncoder.BLOCK_LENGTH)) {
            depth.wrapAndApplyHeader(claim.asDirectBuffer(), 0, header)
                    .side(side)
                    .price(price)
                    .quantity(quantity);
            claim.commit();
        }
    }
}
