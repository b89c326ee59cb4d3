package io.awp.bench.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that one row measured on one JDK, as it is saved.
 *
 * @param jdk the feature release, such as 17
 * @param outcome null for a row that has figures instead of contenders
 */
public record Result(
        String id,
        String title,
        int jdk,
        String conditions,
        @Nullable Outcome outcome,
        List<Figure> figures) {}
