package io.awp.testing;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedSet;
import org.openjdk.jcstress.JCStress;
import org.openjdk.jcstress.Options;
import org.openjdk.jcstress.infra.Status;
import org.openjdk.jcstress.infra.collectors.DiskReadCollector;
import org.openjdk.jcstress.infra.collectors.InProcessCollector;
import org.openjdk.jcstress.infra.collectors.TestResult;
import org.openjdk.jcstress.infra.grading.GradingResult;
import org.openjdk.jcstress.infra.grading.ReportUtils;

/**
 * Runs jcstress with the given arguments, and judges the results: jcstress itself succeeds when it skips tests. A test
 * named {@code Weakened} is a twin with a deliberate fault, and is <i>caught</i> if it shows an interesting outcome.
 */
public final class StressRun {
    private StressRun() {}

    public static void main(String[] args) throws Exception {
        Options options = new Options(args);
        if (!options.parse()) {
            System.exit(2);
        }
        JCStress jcstress = new JCStress(options);
        SortedSet<String> expected = jcstress.getTests();
        if (expected.isEmpty()) {
            System.err.println("No test matches " + options.getTestFilter());
            System.exit(1);
        }
        boolean passed = true;
        try {
            jcstress.run();
        } catch (AssertionError failures) {
            System.out.println(failures.getMessage());
            passed = false;
        }
        Map<String, TestResult> results = read(options.getResultFile());
        for (String name : expected) {
            passed &= judge(name, results.get(name));
        }
        System.exit(passed ? 0 : 1);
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

    /** Prints a test's verdict, and returns whether it passed. */
    private static boolean judge(String name, TestResult result) {
        if (result != null && result.status() != Status.NORMAL) {
            print("ERROR", name, result.status().toString());
            return false;
        }
        if (result == null || result.getTotalCount() == 0) {
            print("SKIPPED", name, "no samples; each test needs 2 CPUs");
            return false;
        }
        long faults = 0;
        for (GradingResult outcome : result.grading().gradingResults.values()) {
            faults += outcome.expect == ACCEPTABLE ? 0 : outcome.count;
        }
        boolean passed = result.grading().isPassed;
        String verdict = passed ? "ok" : "FORBIDDEN";
        if (passed && name.endsWith(".Weakened")) {
            verdict = faults > 0 ? "caught" : "not caught";
        }
        print(verdict, name, String.format("%,d faults in %,d samples", faults, result.getTotalCount()));
        return passed;
    }

    private static void print(String verdict, String name, String detail) {
        System.err.printf("%-10s  %-42s  %s%n", verdict, name.replace("io.awp.internal.", ""), detail);
    }
}
