package io.awp.bench.report;

import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.CategoryChartBuilder;
import org.knowm.xchart.ChartEncoder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import org.knowm.xchart.internal.chartpart.Chart;
import org.knowm.xchart.style.Styler;
import org.knowm.xchart.style.lines.SeriesLines;

/** Draws results as PNG files. */
final class Charts {
    private static final int WIDTH = 900;
    private static final int HEIGHT = 420;

    /** Okabe and Ito's colours, which colour-blind readers can tell apart. */
    private static final Color[] COLOURS = {
        new Color(0x0072B2),
        new Color(0xE69F00),
        new Color(0x009E73),
        new Color(0xCC79A7),
        new Color(0x666666),
        new Color(0xD55E00),
        new Color(0x56B4E9)
    };

    private Charts() {}

    /** The first row that times a tail, if there is one, with each further nine of the percentile one step to the right. */
    static void latency(List<Result> results, Path file) throws IOException {
        for (Result result : results) {
            Outcome outcome = result.outcome();
            if (outcome != null && outcome.timesTail()) {
                percentiles(result.title() + "; JDK " + result.jdk(), outcome, file);
                return;
            }
        }
    }

    private static void percentiles(String title, Outcome outcome, Path file) throws IOException {
        XYChart chart = new XYChartBuilder()
                .width(WIDTH)
                .height(HEIGHT)
                .title(title)
                .xAxisTitle("Percentile")
                .yAxisTitle("Latency from the scheduled send, ns")
                .build();
        style(chart.getStyler());
        chart.getStyler().setMarkerSize(0);
        chart.getStyler()
                .setYAxisLogarithmic(true)
                .setYAxisDecimalPattern("#,###")
                .setXAxisLogarithmic(true);
        DecimalFormat percent = new DecimalFormat("0.##'%'", DecimalFormatSymbols.getInstance(Locale.ROOT));
        chart.getStyler().setXAxisTickLabelsFormattingFunction(oneIn -> percent.format(percentile(oneIn)));
        List<Double> shown = Standing.PERCENTILES.stream()
                .filter(percentile -> percentile < 100)
                .toList();
        for (Standing standing : outcome.standings()) {
            chart.addSeries(
                            standing.name(),
                            shown.stream()
                                    .map(percentile -> 100 / (100 - percentile))
                                    .toList(),
                            shown.stream().map(standing::latencyAt).toList())
                    .setLineStyle(SeriesLines.SOLID);
        }
        save(chart, file);
    }

    private static double percentile(double oneIn) {
        return 100 - 100 / oneIn;
    }

    /** The median rates of the closed-loop rows that have peers, if there are any. */
    static void throughput(List<Result> results, Path file) throws IOException {
        List<Result> rows = results.stream()
                .filter(result -> result.outcome() != null
                        && !result.outcome().timesLatency()
                        && result.outcome().bestPeer().isPresent())
                .toList();
        if (rows.isEmpty()) {
            return;
        }
        CategoryChart chart = new CategoryChartBuilder()
                .width(Math.max(WIDTH, 50 * rows.size()))
                .height(HEIGHT * 3 / 2)
                .title("Median throughput on JDK " + rows.get(0).jdk())
                .yAxisTitle("Million frames per second")
                .build();
        style(chart.getStyler());
        chart.getStyler().setPlotGridVerticalLinesVisible(false).setYAxisMin(0.0);
        // With the usual spacing of ticks, every other row would lose its label.
        chart.getStyler().setXAxisLabelRotation(90).setXAxisTickMarkSpacingHint(1);
        List<String> ids = rows.stream().map(Result::id).toList();
        chart.addSeries("AWP", ids, millions(rows, outcome -> Optional.of(outcome.subject())));
        chart.addSeries("Best paced peer", ids, millions(rows, Outcome::bestPeer));
        chart.addSeries("Best peer as shipped", ids, millions(rows, Outcome::bestShippedPeer));
        save(chart, file);
    }

    private static List<Double> millions(List<Result> rows, Function<Outcome, Optional<Standing>> contender) {
        return rows.stream()
                .map(row -> contender.apply(Objects.requireNonNull(row.outcome())))
                .map(found ->
                        found.map(standing -> standing.rate().median() / 1e6).orElse(0.0))
                .toList();
    }

    private static void style(Styler styler) {
        styler.setSeriesColors(COLOURS).setChartBackgroundColor(Color.WHITE);
    }

    private static void save(Chart<?, ?> chart, Path file) throws IOException {
        ChartEncoder.saveChart(chart, file.toString(), "png");
    }
}
