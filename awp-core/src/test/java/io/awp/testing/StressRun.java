package io.awp.testing;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.openjdk.jcstress.JCStress;
import org.openjdk.jcstress.Options;
import org.openjdk.jcstress.infra.Status;
import org.openjdk.jcstress.infra.collectors.DiskReadCollector;
import org.openjdk.jcstress.infra.collectors.InProcessCollector;
import org.openjdk.jcstress.infra.collectors.TestResult;
import org.openjdk.jcstress.infra.grading.GradingResult;
import org.openjdk.jcstress.infra.grading.ReportUtils;

/**
 * Runs jcstress with the given arguments, and judges the results: jcstress itself succeeds when it skips tests.
 *
 * <p>A test whose name starts with {@code Weakened} is a twin with a deliberate fault, and is <i>caught</i> if it shows an
 * interesting outcome. One that is not caught is run again for longer, and in the end fails the run, because then the real
 * test's success proves little.
 */
public final class StressRun {
    /** The milliseconds of an iteration in each further run of the twins that have not been caught. */
    private static final int[] RETRY_MILLIS = {2_000, 5_000, 15_000};

    private enum Verdict {
        PASSED,
        FAILED,
        NOT_CAUGHT
    }

    private boolean failed;

    private StressRun() {}

    public static void main(String[] args) throws Exception {
        StressRun run = new StressRun();
        List<String> uncaught = run.pass(List.of(args));
        for (int i = 0; i < RETRY_MILLIS.length && !uncaught.isEmpty() && !run.failed; i++) {
            System.err.println("Running the twins that were not caught again, for " + RETRY_MILLIS[i] + " ms");
            String filter = uncaught.stream().map(Pattern::quote).collect(Collectors.joining("|", "^(", ")$"));
            uncaught = run.pass(with(with(List.of(args), "-t", filter), "-time", Integer.toString(RETRY_MILLIS[i])));
        }
        if (!uncaught.isEmpty()) {
            System.err.println("Never caught: " + String.join(", ", uncaught) + "; are 2 CPUs free?");
        }
        System.exit(run.failed || !uncaught.isEmpty() ? 1 : 0);
    }

    /** Returns the arguments with another value for one option. */
    private static List<String> with(List<String> args, String option, String value) {
        List<String> changed = new ArrayList<>(args);
        int at = changed.indexOf(option);
        if (at < 0) {
            changed.addAll(List.of(option, value));
        } else {
            changed.set(at + 1, value);
        }
        return changed;
    }

    /** Runs jcstress once, and returns the twins that it should have caught and did not. */
    private List<String> pass(List<String> args) throws Exception {
        Options options = new Options(args.toArray(String[]::new));
        if (!options.parse()) {
            System.exit(2);
        }
        JCStress jcstress = new JCStress(options);
        SortedSet<String> expected = jcstress.getTests();
        if (expected.isEmpty()) {
            System.err.println("No test matches " + options.getTestFilter());
            System.exit(1);
        }
        try {
            jcstress.run();
        } catch (AssertionError failures) {
            System.out.println(failures.getMessage());
            failed = true;
        }
        Map<String, TestResult> results = read(options.getResultFile());
        List<String> uncaught = new ArrayList<>();
        for (String name : expected) {
            Verdict verdict = judge(name, results.get(name));
            failed |= verdict == Verdict.FAILED;
            if (verdict == Verdict.NOT_CAUGHT) {
                uncaught.add(name);
            }
        }
        return uncaught;
    }

    private static Map<String, TestResult> read(String file) throws Exception {
        Map<String, TestResult> results = new HashMap<>();
        // There is no file if every test was skipped.
        if (Files.exists(Path.of(file))) {
            InProcessCollector collector = new InProcessCollector();
            DiskReadCollector reader = new DiskReadCollector(file, collector);
            reader.dump();
            reader.close();
            ReportUtils.mergedByName(collector.getTestResults()).forEach(r -> results.put(r.getName(), r));
        }
        return results;
    }

    /** Prints a test's verdict, and returns it. */
    private static Verdict judge(String name, TestResult result) {
        if (result != null && result.status() != Status.NORMAL) {
            print("ERROR", name, result.status().toString());
            return Verdict.FAILED;
        }
        if (result == null || result.getTotalCount() == 0) {
            print("SKIPPED", name, "no samples; each test needs 2 CPUs");
            return Verdict.FAILED;
        }
        long faults = 0;
        for (GradingResult outcome : result.grading().gradingResults.values()) {
            faults += outcome.expect == ACCEPTABLE ? 0 : outcome.count;
        }
        String detail = String.format("%,d faults in %,d samples", faults, result.getTotalCount());
        if (!result.grading().isPassed) {
            print("FORBIDDEN", name, detail);
            return Verdict.FAILED;
        }
        if (!name.contains(".Weakened")) {
            print("ok", name, detail);
        } else if (faults > 0) {
            print("caught", name, detail);
        } else {
            print("NOT CAUGHT", name, detail);
            return Verdict.NOT_CAUGHT;
        }
        return Verdict.PASSED;
    }

    private static void print(String verdict, String name, String detail) {
        System.err.printf("%-10s  %-44s  %s%n", verdict, name.replace("io.awp.internal.", ""), detail);
    }
}
