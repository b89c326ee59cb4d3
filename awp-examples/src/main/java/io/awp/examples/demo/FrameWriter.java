package io.awp.examples.demo;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.awp.Frame;
import io.awp.journal.RecordedCall;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Writes frames as JSON Lines in printable ASCII, which no locale can garble and which cannot drive a terminal. */
final class FrameWriter {
    /** A payload's depth is kept well under Jackson's default limit, so that the line around it can be read too. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(500).build())
            .build();

    private static final int LINES_PER_FLUSH = 1024;

    private final PrintWriter out;
    private long lines;

    FrameWriter(PrintWriter out) {
        this.out = out;
    }

    /** Writes a frame with the call that it was passed to, or with null if it is unhandled. */
    void write(Frame frame, @Nullable RecordedCall call) {
        StringWriter line = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(line)) {
            json.writeStartObject();
            json.writeStringField("feed", frame.key().feed());
            json.writeStringField("symbol", frame.key().symbol());
            json.writeNumberField("shard", frame.key().shard());
            json.writeNumberField("sequence", frame.sequence());
            if (call != null) {
                json.writeStringField("time", call.time().toString());
            }
            json.writeNumberField("flags", frame.flags());
            json.writeBooleanField("unhandled", call == null);
            if (call != null && call.threw()) {
                json.writeBooleanField("threw", true);
            }
            if (call != null && call.wasRunning()) {
                json.writeBooleanField("running", true);
            }
            writePayload(json, frame.toByteArray());
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        out.append(ascii(line.toString())).append('\n');
        if (++lines % LINES_PER_FLUSH == 0) {
            flush();
        }
    }

    /** Flushes, and stops the command if the reader has gone or the disk is full. */
    void flush() {
        // System.out hides its failures from a writer that wraps it.
        if (out.checkError() || System.out.checkError()) {
            throw new BadInputException("cannot write to standard output");
        }
    }

    private static void writePayload(JsonGenerator json, byte[] bytes) throws IOException {
        String text = textOf(bytes);
        if (text == null) {
            json.writeBinaryField("base64", bytes);
        } else if (isJson(text)) {
            // Valid JSON has line breaks and tabs only between tokens, and other characters to escape only in strings.
            String shown = ascii(text.replace('\n', ' ')
                    .replace('\r', ' ')
                    .replace('\t', ' ')
                    .strip());
            json.writeFieldName("payload");
            json.writeRawValue(shown);
            if (!shown.equals(text)) {
                json.writeBinaryField("base64", bytes);
            }
        } else {
            json.writeStringField("text", text);
        }
    }

    /** Returns null unless the bytes are UTF-8, with no ASCII control code but line breaks and tabs. */
    private static @Nullable String textOf(byte[] bytes) {
        for (byte unit : bytes) {
            if (unit >= 0 && unit < ' ' && unit != '\n' && unit != '\r' && unit != '\t') {
                return null;
            }
        }
        try {
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
        } catch (CharacterCodingException e) {
            return null;
        }
    }

    private static boolean isJson(String text) {
        try (JsonParser parser = JSON.createParser(text)) {
            JsonToken first = parser.nextToken();
            return first != null
                    && first.isStructStart()
                    && parser.skipChildren().nextToken() == null;
        } catch (IOException e) {
            return false;
        }
    }

    private static String ascii(String json) {
        StringBuilder safe = new StringBuilder(json.length());
        for (int i = 0; i < json.length(); i++) {
            char unit = json.charAt(i);
            if (unit > '~') {
                safe.append("\\u").append(HexFormat.of().toHexDigits(unit));
            } else {
                safe.append(unit);
            }
        }
        return safe.toString();
    }
}
