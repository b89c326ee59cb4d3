package io.awp.examples.demo;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Reads the times of captures and options. */
final class Times {
    static final long DAY_NANOS = TimeUnit.DAYS.toNanos(1);

    /** A number between a day and 1990 is a count in some other unit, or a date's digits. */
    static final long EARLIEST_NANOS = 631_152_000_000_000_000L;

    private static final Pattern NUMBER = Pattern.compile("\\d{1,19}(\\.\\d{0,30})?");
    private static final Pattern BLANKS = Pattern.compile("(?<=:\\d\\d|\\.\\d{1,9}) +");

    /** ISO 8601, with a T or a space after the date, or FIX's UTCTimestamp. */
    private static final DateTimeFormatter DATE_TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern("[uuuu-MM-dd['T'][ ]][uuuuMMdd-]")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("['UTC']")
            .parseLenient()
            .optionalStart()
            .appendOffset("+HH", "Z")
            .optionalEnd()
            .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Times() {}

    /** Reads a number or a date and time, which is in UTC unless it has an offset, or returns {@link Message#NO_TIME}. */
    static long nanos(String value) {
        String text = value.replace(',', '.');
        if (NUMBER.matcher(text).matches()) {
            return ofNumber(text);
        }
        try {
            return ChronoUnit.NANOS.between(
                    Instant.EPOCH,
                    OffsetDateTime.parse(BLANKS.matcher(text).replaceAll(""), DATE_TIME)
                            .toInstant());
        } catch (DateTimeException | ArithmeticException e) {
            return Message.NO_TIME;
        }
    }

    /** The size of the whole part gives the unit: from 1973 to 2262 no two units overlap. */
    static long ofNumber(String text) {
        if (!NUMBER.matcher(text).matches()) {
            return Message.NO_TIME;
        }
        BigDecimal number = new BigDecimal(text);
        int digits = number.precision() - number.scale();
        BigInteger nanos = number.movePointRight(digits <= 11 ? 9 : digits <= 14 ? 6 : digits <= 17 ? 3 : 0)
                .toBigInteger();
        return nanos.bitLength() < Long.SIZE ? nanos.longValue() : Message.NO_TIME;
    }
}
