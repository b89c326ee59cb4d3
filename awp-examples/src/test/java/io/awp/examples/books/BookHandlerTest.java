package io.awp.examples.books;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.awp.Key;
import io.awp.ThreadlessPool;
import io.awp.WorkerPool;
import io.awp.examples.books.sbe.MessageHeaderEncoder;
import io.awp.examples.books.sbe.TradeEncoder;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class BookHandlerTest {
    @Test
    void aMessageOfAnotherSchemaFailsAndLeavesTheBookAlone() {
        Book book = new Book();
        try (ThreadlessPool pool = WorkerPool.builder()
                .workers(1)
                .handler(new BookHandler(Map.of("BTCUSDT", book)))
                .startThreadless()) {
            Key key = pool.key("trades", "BTCUSDT");
            pool.submit(key, trade(TradeEncoder.SCHEMA_ID, 64_000, 3));
            pool.submit(key, trade(7, 1, 500));

            assertThatThrownBy(pool::drain).hasMessage("the SBE schema id is 7, but must be 1");
        }
        assertThat(book.top()).endsWith("last 64000, volume 3");
    }

    private static byte[] trade(int schemaId, long price, long quantity) {
        byte[] bytes = new byte[MessageHeaderEncoder.ENCODED_LENGTH + TradeEncoder.BLOCK_LENGTH];
        MessageHeaderEncoder header = new MessageHeaderEncoder();
        new TradeEncoder()
                .wrapAndApplyHeader(new UnsafeBuffer(bytes), 0, header)
                .price(price)
                .quantity(quantity);
        header.schemaId(schemaId);
        return bytes;
    }
}
