package io.awp.examples.demo;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads the cell of a time column: a Unix time in any unit, or an ISO 8601 date and time. */
final class CsvTime {
    private static final Pattern NUMBER = Pattern.compile("\\d+(\\.\\d+)?");
    private static final Pattern ROUNDED = Pattern.compile("\\d(\\.\\d+)?[eE]\\+?\\d+");

    /** A number before 1990 is a day count, a time of day or a date's digits, whose unit cannot be told. */
    private static final long EARLIEST_NANOS = 631_152_000_000_000_000L;

    private static final DateTimeFormatter ISO = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .parseLenient()
            .optionalStart()
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.ROOT);

    private CsvTime() {}

    /** Returns Unix nanoseconds. A time without an offset is taken as UTC. */
    static long nanos(String cell) throws MalformedLineException {
        String text = cell.replace(',', '.');
        if (ROUNDED.matcher(text).matches()) {
            throw refused(cell, "has an exponent, so a spreadsheet may have rounded it; save it with all its digits");
        }
        long nanos = NUMBER.matcher(text).matches() ? unix(text) : iso(text);
        if (nanos < EARLIEST_NANOS) {
            throw refused(
                    cell,
                    "is not a time from 1990 on, in Unix seconds, milli-, micro- or nanoseconds"
                            + " or as ISO 8601, such as 2024-01-31T09:30:00.5Z");
        }
        return nanos;
    }

    private static long unix(String text) {
        try {
            return CaptureLine.nanos(ByteBuffer.wrap(text.getBytes(US_ASCII)), 0, text.length());
        } catch (MalformedLineException e) {
            return Message.NO_TIME;
        }
    }

    private static long iso(String text) {
        try {
            TemporalAccessor time = ISO.parse(
                    text.replace(" UTC", "Z").replaceFirst("^(.{10}) ", "$1T").replace(" ", ""));
            Instant instant = time.isSupported(ChronoField.OFFSET_SECONDS)
                    ? OffsetDateTime.from(time).toInstant()
                    : LocalDateTime.from(time).toInstant(ZoneOffset.UTC);
            return ChronoUnit.NANOS.between(Instant.EPOCH, instant);
        } catch (DateTimeException | ArithmeticException e) {
            return Message.NO_TIME;
        }
    }

    private static MalformedLineException refused(String cell, String cause) {
        return new MalformedLineException("the --time value '" + Text.escape(cell) + "' " + cause);
    }
}
