package io.awp.examples.demo;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a feed or symbol comes from.
 *
 * @param option the option that gave the places, for messages
 * @param places pointers or column names, to be tried in order
 * @param fixed the label of every frame, if there are no places
 */
record LabelRule(
        String option, List<String> places, @Nullable String fixed) {
    /** Returns the rule as it was typed. */
    @Override
    public String toString() {
        return option + " " + String.join(" " + option + " ", places);
    }
}
