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
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the values at a message's JSON Pointers, and checks that it is whole, in one pass that builds no tree. */
final class PointerFinder {
    /** Python's {@code json.dumps} writes NaN and Infinity, and many recorders use it. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .build();

    private static final int SUGGESTIONS = 12;

    /** A set of pointers is the bits of a long. */
    static final int MAX_POINTERS = Long.SIZE - 1;

    /** For each pointer, what is left of it at each depth. */
    private final JsonPointer[][] tails;

    private final @Nullable String[] values;

    PointerFinder(List<String> pointers) {
        this.tails = pointers.stream().map(PointerFinder::tailsOf).toArray(JsonPointer[][]::new);
        this.values = new String[tails.length];
    }

    private static JsonPointer[] tailsOf(String pointer) {
        List<JsonPointer> all = new ArrayList<>();
        for (JsonPointer tail = JsonPointer.compile(pointer); tail != null; tail = tail.tail()) {
            all.add(tail);
        }
        return all.toArray(new JsonPointer[0]);
    }

    /** Returns the values, valid until the next call. A pointer to null, an object or an array has none. */
    Places.Values find(ByteBuffer json) throws MalformedLineException, IOException {
        Arrays.fill(values, null);
        try (JsonParser parser =
                JSON.createParser(json.array(), json.arrayOffset() + json.position(), json.remaining())) {
            try {
                parser.nextToken();
                visit(parser, (1L << tails.length) - 1, 0);
            } catch (JsonProcessingException e) {
                throw malformed(e, parser.currentLocation().getByteOffset(), json);
            }
            if (parser.currentLocation().getByteOffset() < json.remaining()) {
                throw new MalformedLineException("text follows the JSON message; a capture has one message a line");
            }
        }
        return place -> values[place];
    }

    /** Reads the value at the parser, which the given set of pointers leads to or through. */
    private void visit(JsonParser parser, long pointers, int depth) throws IOException {
        JsonToken token = parser.currentToken();
        if (pointers == 0) {
            parser.skipChildren();
        } else if (token == JsonToken.START_OBJECT) {
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                visit(parser, into(pointers, depth, name, -1), depth + 1);
            }
        } else if (token == JsonToken.START_ARRAY) {
            for (int index = 0; parser.nextToken() != JsonToken.END_ARRAY; index++) {
                visit(parser, into(pointers, depth, null, index), depth + 1);
            }
        } else if (token != JsonToken.VALUE_NULL) {
            for (long rest = pointers; rest != 0; rest &= rest - 1) {
                int i = Long.numberOfTrailingZeros(rest);
                if (tails[i][depth].matches()) {
                    values[i] = parser.getText();
                }
            }
        }
    }

    /** Returns the pointers that go on into the named property or, if there is no name, into the element. */
    private long into(long pointers, int depth, @Nullable String name, int index) {
        long inside = 0;
        for (long rest = pointers; rest != 0; rest &= rest - 1) {
            JsonPointer tail = tails[Long.numberOfTrailingZeros(rest)][depth];
            if (name == null ? tail.matchesElement(index) : tail.matchesProperty(name)) {
                inside |= Long.lowestOneBit(rest);
            }
        }
        return inside;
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
                "invalid JSON near byte " + offset + " of the message: " + Text.shorten(brief));
    }

    /** Lists the first strings of a valid message with their pointers, for a user whose pointer found nothing. */
    static List<String> suggestions(ByteBuffer json) throws IOException {
        List<String> strings = new ArrayList<>();
        try (JsonParser parser =
                JSON.createParser(json.array(), json.arrayOffset() + json.position(), json.remaining())) {
            while (strings.size() < SUGGESTIONS && parser.nextToken() != null) {
                // Numbers in quotes are prices, and a book has hundreds.
                if (parser.hasToken(JsonToken.VALUE_STRING) && !parser.getText().matches("(?s)[-\\d.]*|.{65,}")) {
                    strings.add(Text.shorten(parser.getParsingContext().pathAsPointer() + " = " + parser.getText()));
                }
            }
        }
        return strings;
    }
}
