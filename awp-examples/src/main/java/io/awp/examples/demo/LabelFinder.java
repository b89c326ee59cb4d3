package io.awp.examples.demo;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a message's feed and symbol, and checks that it is whole, in one pass that builds no tree. */
final class LabelFinder {
    /** Python's {@code json.dumps} writes NaN and Infinity, and many recorders use it. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private static final int SUGGESTIONS = 12;

    private final JsonPointer feedPointer;
    private final JsonPointer symbolPointer;
    private @Nullable String feed;
    private @Nullable String symbol;

    /** What the pointers led to. A label is null if its pointer led to nothing, null, an object or an array. */
    record Found(@Nullable String feed, @Nullable String symbol) {}

    LabelFinder(JsonPointer feedPointer, JsonPointer symbolPointer) {
        this.feedPointer = feedPointer;
        this.symbolPointer = symbolPointer;
    }

    JsonPointer feedPointer() {
        return feedPointer;
    }

    JsonPointer symbolPointer() {
        return symbolPointer;
    }

    Found find(ByteBuffer json) throws MalformedLineException, IOException {
        feed = null;
        symbol = null;
        try (JsonParser parser =
                JSON.createParser(json.array(), json.arrayOffset() + json.position(), json.remaining())) {
            try {
                parser.nextToken();
                visit(parser, feedPointer, symbolPointer);
            } catch (JsonProcessingException e) {
                throw malformed(e, parser.currentLocation().getByteOffset(), json);
            }
            if (parser.currentLocation().getByteOffset() < json.remaining()) {
                throw new MalformedLineException("text follows the JSON message; a capture has one message a line");
            }
        }
        return new Found(feed, symbol);
    }

    /** Reads the value at the parser. Each pointer is the way on from here, or null if it leads elsewhere. */
    private void visit(JsonParser parser, @Nullable JsonPointer toFeed, @Nullable JsonPointer toSymbol)
            throws IOException {
        JsonToken token = parser.currentToken();
        if (toFeed == null && toSymbol == null) {
            parser.skipChildren();
        } else if (token == JsonToken.START_OBJECT) {
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                visit(parser, into(toFeed, name), into(toSymbol, name));
            }
        } else if (token == JsonToken.START_ARRAY) {
            for (int index = 0; parser.nextToken() != JsonToken.END_ARRAY; index++) {
                visit(parser, into(toFeed, index), into(toSymbol, index));
            }
        } else if (token != JsonToken.VALUE_NULL) {
            if (toFeed != null && toFeed.matches()) {
                feed = parser.getText();
            }
            if (toSymbol != null && toSymbol.matches()) {
                symbol = parser.getText();
            }
        }
    }

    private static @Nullable JsonPointer into(@Nullable JsonPointer pointer, String name) {
        return pointer == null ? null : pointer.matchProperty(name);
    }

    private static @Nullable JsonPointer into(@Nullable JsonPointer pointer, int index) {
        return pointer == null ? null : pointer.matchElement(index);
    }

    private static MalformedLineException malformed(JsonProcessingException e, long offset, ByteBuffer json) {
        String cause = String.valueOf(e.getOriginalMessage());
        byte last = json.get(json.limit() - 1);
        boolean looksWhole = last == '}' || last == ']';
        if (cause.contains("end-of-input") || (offset >= json.remaining() && !looksWhole)) {
            return new MalformedLineException("the JSON message is cut off, or runs over several lines");
        }
        // What Jackson adds after the cause is advice for programmers.
        String brief = cause.split(": | \\(for ", 2)[0];
        return new MalformedLineException(
                "invalid JSON near byte " + offset + " of the message: " + Text.escape(brief));
    }

    /** Lists the first strings of a valid message with their pointers, for a user whose pointer found nothing. */
    static List<String> suggestions(byte[] json) throws IOException {
        List<String> strings = new ArrayList<>();
        try (JsonParser parser = JSON.createParser(json)) {
            while (strings.size() < SUGGESTIONS && parser.nextToken() != null) {
                // Numbers in quotes are prices, and a book has hundreds.
                if (parser.hasToken(JsonToken.VALUE_STRING) && !parser.getText().matches("(?s)[-\\d.]*|.{65,}")) {
                    strings.add(Text.escape(parser.getParsingContext().pathAsPointer() + " = " + parser.getText()));
                }
            }
        }
        return strings;
    }
}
