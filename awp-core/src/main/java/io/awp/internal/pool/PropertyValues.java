package io.awp.internal.pool;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Parses the values of properties. A refusal says what was expected. */
final class PropertyValues {
    private static final Pattern AMOUNT = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?)\\s*([a-z\u00b5]*)");
    private static final Pattern CPUS = Pattern.compile("(\\d{1,5})(?:\\s*-\\s*(\\d{1,5}))?");
    private static final Map<String, Long> BYTES = Map.of("", 1L, "k", 1L << 10, "m", 1L << 20, "g", 1L << 30);
    private static final Map<String, Long> NANOS = Map.of(
            "ns",
            1L,
            "us",
            1_000L,
            "\u00b5s",
            1_000L,
            "ms",
            1_000_000L,
            "s",
            1_000_000_000L,
            "m",
            60_000_000_000L,
            "min",
            60_000_000_000L,
            "h",
            3_600_000_000_000L);

    private PropertyValues() {}

    static int integer(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            throw expected("a whole number of at most " + Integer.MAX_VALUE);
        }
    }

    static int bytes(String text) {
        return (int) size(text, Integer.MAX_VALUE, "a size of at most 1g, such as 65536, 64k or 4m");
    }

    static long fileBytes(String text) {
        return size(text, Long.MAX_VALUE, "a size, such as 512m or 20g");
    }

    private static long size(String text, long max, String example) {
        return amount(text.replaceFirst("(?i)(?<=[kmg])i?b$", ""), BYTES, max, example);
    }

    static Duration duration(String text) {
        try {
            return Duration.parse(text);
        } catch (DateTimeParseException e) {
            return Duration.ofNanos(
                    amount(text, NANOS, Long.MAX_VALUE, "a time with its unit, such as 50us, 250ms, 5s or PT1M"));
        }
    }

    private static long amount(String text, Map<String, Long> units, long max, String example) {
        Matcher amount = AMOUNT.matcher(text.toLowerCase(Locale.ROOT));
        Long unit = amount.matches() ? units.get(amount.group(2)) : null;
        BigDecimal value = unit == null ? null : new BigDecimal(amount.group(1)).multiply(BigDecimal.valueOf(unit));
        if (value == null || value.compareTo(BigDecimal.valueOf(max)) > 0) {
            throw expected(example);
        }
        return value.longValue();
    }

    static boolean bool(String text) {
        return choice(text, List.of(true, false), String::valueOf);
    }

    static <E extends Enum<E>> E constant(String text, E[] constants) {
        return choice(text, List.of(constants), Enum::name);
    }

    static <T> T named(String text, Map<String, T> choices) {
        return choice(text, List.copyOf(new TreeMap<>(choices).entrySet()), Map.Entry::getKey)
                .getValue();
    }

    /** Ignores case, hyphens and underscores, so that {@code busySpin} may be written {@code BUSY_SPIN}. */
    private static <T> T choice(String text, List<T> choices, Function<T, String> name) {
        return choices.stream()
                .filter(choice -> isNamed(text, name.apply(choice)))
                .findFirst()
                .orElseThrow(
                        () -> expected("one of " + choices.stream().map(name).collect(Collectors.joining(", "))));
    }

    static boolean isNamed(String text, String name) {
        return plain(name).equalsIgnoreCase(plain(text));
    }

    private static String plain(String name) {
        return name.replaceAll("[-_]", "");
    }

    static String[] list(String text) {
        String[] items = text.split("\\s*,\\s*", -1);
        if (Arrays.asList(items).contains("")) {
            throw expected("a list with commas and no empty item");
        }
        return items;
    }

    static int[] cpus(String text) {
        return Arrays.stream(list(text))
                .flatMapToInt(item -> {
                    Matcher range = CPUS.matcher(item);
                    if (range.matches()) {
                        int first = integer(range.group(1));
                        int last = range.group(2) == null ? first : integer(range.group(2));
                        if (first <= last) {
                            return IntStream.rangeClosed(first, last);
                        }
                    }
                    throw expected("auto, or CPU numbers such as 2,4-7");
                })
                .toArray();
    }

    private static IllegalArgumentException expected(String what) {
        return new IllegalArgumentException("it must be " + what);
    }
}
