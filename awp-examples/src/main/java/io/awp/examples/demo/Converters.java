package io.awp.examples.demo;

import java.math.BigInteger;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parsers of option values. */
final class Converters {
    private Converters() {}

    static TypeConversionException expected(String what, String value) {
        return new TypeConversionException("expected " + what + ", but was " + Text.quote(value));
    }

    /** A whole number from 1. */
    static final class Count implements ITypeConverter<Long> {
        @Override
        public Long convert(String value) {
            if (!value.matches("[1-9]\\d{0,17}")) {
                throw expected("a whole number from 1", value);
            }
            return Long.valueOf(value);
        }
    }

    /** A decimal number above 0. */
    static final class Positive implements ITypeConverter<Double> {
        @Override
        public Double convert(String value) {
            if (!value.matches("\\d*\\.?\\d+([eE]\\d)?") || Double.parseDouble(value) == 0) {
                throw expected("a number above 0", value);
            }
            return Double.valueOf(value);
        }
    }

    /** One character, or the word for a tab. */
    static final class Separator implements ITypeConverter<Character> {
        @Override
        public Character convert(String value) {
            if (!value.matches("tab|\\\\t|[^\"]")) {
                throw expected("one character, or tab", value);
            }
            return value.length() == 1 ? value.charAt(0) : '\t';
        }
    }

    /** The name of a character set. */
    static final class Encoding implements ITypeConverter<Charset> {
        @Override
        public Charset convert(String value) {
            try {
                return Charset.forName(value);
            } catch (IllegalArgumentException e) {
                throw expected("an encoding, such as windows-1252 or UTF-16LE", value);
            }
        }
    }

    /** A date and time, or a Unix time. */
    static final class Time implements ITypeConverter<Instant> {
        @Override
        public Instant convert(String value) {
            long nanos = Times.nanos(value);
            if (nanos < Times.EARLIEST_NANOS) {
                throw expected("a date and time, such as 2024-01-31T09:30:00Z, or a Unix time", value);
            }
            return Instant.EPOCH.plusNanos(nanos);
        }
    }

    /** A number of bytes, with an optional binary unit. */
    static final class Size implements ITypeConverter<Integer> {
        private static final Pattern SIZE = Pattern.compile("(\\d+) ?(?:([kmg])(?:i?b)?)?");

        @Override
        public Integer convert(String value) {
            return (int) parse(value, Integer.SIZE, "a size from 4k to 1g, such as 65536, 64k or 1m");
        }

        private static long parse(String value, int bits, String expectation) {
            Matcher size = SIZE.matcher(value.toLowerCase(Locale.ROOT));
            if (size.matches()) {
                int shift = size.group(2) == null ? 0 : 10 * (1 + "kmg".indexOf(size.group(2)));
                BigInteger bytes = new BigInteger(size.group(1)).shiftLeft(shift);
                if (bytes.bitLength() < bits) {
                    return bytes.longValue();
                }
            }
            throw expected(expectation, value);
        }
    }

    /** A {@link Size} that may be over 2 GiB. */
    static final class FileSize implements ITypeConverter<Long> {
        @Override
        public Long convert(String value) {
            return Size.parse(value, Long.SIZE, "a size such as 500m or 20g");
        }
    }
}
