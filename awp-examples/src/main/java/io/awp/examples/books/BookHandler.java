package io.awp.examples.books;

import io.awp.Frame;
import io.awp.FrameHandler;
import io.awp.examples.books.sbe.DepthDecoder;
import io.awp.examples.books.sbe.MessageHeaderDecoder;
import io.awp.examples.books.sbe.TradeDecoder;
import java.util.Map;
import org.agrona.DirectBuffer;

/** Decodes messages where they lie in the ring, and applies them. Decoders hold state, so each worker has its own. */
final class BookHandler implements FrameHandler {
    private final MessageHeaderDecoder header = new MessageHeaderDecoder();
    private final TradeDecoder trade = new TradeDecoder();
    private final DepthDecoder depth = new DepthDecoder();
    private final Map<String, Book> books;

    BookHandler(Map<String, Book> books) {
        this.books = books;
    }

    @Override
    public void onFrame(Frame frame) {
        Book book = books.get(frame.key().symbol());
        if (book == null) {
            throw new IllegalArgumentException("no book for " + frame.key().symbol());
        }
        DirectBuffer buffer = frame.asDirectBuffer();
        // A template id means something only within its schema, and the generated decoders do not check that.
        if (header.wrap(buffer, 0).schemaId() != MessageHeaderDecoder.SCHEMA_ID) {
            throw new IllegalArgumentException(
                    "the SBE schema id is " + header.schemaId() + ", but must be " + MessageHeaderDecoder.SCHEMA_ID);
        }
        switch (header.templateId()) {
            case TradeDecoder.TEMPLATE_ID -> {
                trade.wrapAndApplyHeader(buffer, 0, header);
                book.trade(trade.price(), trade.quantity());
            }
            case DepthDecoder.TEMPLATE_ID -> {
                depth.wrapAndApplyHeader(buffer, 0, header);
                book.setLevel(depth.side(), depth.price(), depth.quantity());
            }
            default -> throw new IllegalArgumentException("unknown SBE template " + header.templateId());
        }
    }
}
