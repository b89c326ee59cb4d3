package io.awp.examples.demo;

import java.nio.ByteBuffer;
import java.util.HexFormat;

/** A message as Python prints a {@code bytes} object, such as {@code b'{"a":"\xc3\xa9"}'}. */
final class PythonBytes {
    private PythonBytes() {}

    /** Replaces the literal with the bytes that it stands for, in place, which works because they are never more. */
    static void decode(ByteBuffer line) throws MalformedLineException {
        int start = line.position();
        byte quote = line.get(start + 1);
        line.position(start + 2);
        int end = start;
        for (byte next = take(line); next != quote; next = take(line)) {
            line.put(end++, next == '\\' ? escaped(line) : next);
        }
        if (line.hasRemaining()) {
            throw new MalformedLineException("text follows the Python bytes; a capture has one message a line");
        }
        line.position(start).limit(end);
    }

    private static byte escaped(ByteBuffer line) throws MalformedLineException {
        byte code = take(line);
        return switch (code) {
            case '\\', '\'', '"' -> code;
            case 'n' -> (byte) '\n';
            case 'r' -> (byte) '\r';
            case 't' -> (byte) '\t';
            case 'x' -> (byte) (16 * hexDigit(line) + hexDigit(line));
            default -> throw new MalformedLineException("the Python bytes have an unknown escape");
        };
    }

    private static int hexDigit(ByteBuffer line) throws MalformedLineException {
        byte digit = take(line);
        if (!HexFormat.isHexDigit(digit)) {
            throw new MalformedLineException("the Python bytes have \\x without two hexadecimal digits");
        }
        return HexFormat.fromHexDigit(digit);
    }

    private static byte take(ByteBuffer line) throws MalformedLineException {
        if (!line.hasRemaining()) {
            throw new MalformedLineException("the Python bytes are cut off");
        }
        return line.get();
    }
}
