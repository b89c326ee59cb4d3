package io.awp.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Exact accounting of frame ids, in linear time and with short failure messages. */
public final class Ids {
    private Ids() {}

    /** Returns the ids from 0 up to, but without, {@code count}. */
    public static List<Long> upTo(long count) {
        return LongStream.range(0, count).boxed().toList();
    }

    /** Asserts that the ids are 0, 1, 2 and so on, {@code count} in all. */
    public static void assertInOrder(List<Long> ids, long count) {
        int i = 0;
        for (long id : ids) {
            if (id != i) {
                throw new AssertionError("expected id " + i + " but found " + (id == Payloads.CORRUPT ? "damage" : id));
            }
            i++;
        }
        assertThat((long) ids.size()).as("number of frames").isEqualTo(count);
    }

    /** Asserts that each id below {@code count} is there once, in any order, and nothing else is. */
    public static void assertEachOnce(List<Long> ids, long count) {
        assertInOrder(ids.stream().sorted().toList(), count);
    }

    /** Asserts that each source's ids rise, where source {@code s} sent those with {@code id % sources == s}. */
    public static void assertEachSourceInOrder(List<Long> ids, int sources) {
        Map<Long, Long> latest = new HashMap<>();
        for (long id : ids) {
            Long previous = latest.put(id % sources, id);
            if (previous != null && previous >= id) {
                throw new AssertionError("id " + id + " came after " + previous + " of the same source");
            }
        }
    }
}
