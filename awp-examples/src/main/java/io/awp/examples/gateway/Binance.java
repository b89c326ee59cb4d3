package io.awp.examples.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Reads Binance's JSON. Each method throws {@link IllegalArgumentException} for what is malformed. */
final class Binance {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern DECIMAL = Pattern.compile("\\d{1,18}(\\.\\d{1,18})?");

    private Binance() {}

    /** Returns a message's fields, which a combined stream wraps in {@code data}. */
    static JsonNode parse(byte[] json) {
        try {
            JsonNode root = JSON.readTree(json);
            return root.has("data") ? root.path("data") : root;
        } catch (IOException e) {
            throw new IllegalArgumentException("it is not valid JSON", e);
        }
    }

    static long id(JsonNode data, String field) {
        JsonNode id = data.path(field);
        if (!id.isIntegralNumber() || !id.canConvertToLong()) {
            throw new IllegalArgumentException("it has no sequence number in '" + field + "'");
        }
        return id.longValue();
    }

    static BigDecimal decimal(JsonNode value) {
        if (!DECIMAL.matcher(value.asText()).matches()) {
            throw new IllegalArgumentException("a price or quantity is missing, or is not a plain decimal");
        }
        return new BigDecimal(value.asText());
    }
}
