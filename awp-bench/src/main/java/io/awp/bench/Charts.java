package io.awp.bench;

import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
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
        new Color(0x0072B2), new Color(0xE69F00), new Color(0x009E73), new Color(0xCC79A7), new Color(0x666666)
    };

    private static final List<String> BARS = List.of("AWP", "Disruptor", "JCTools", "Agrona");

    private Charts() {}

    /** Latency against percentile, with each further nine one step to the right. */
    static void percentiles(Outcome outcome, Path file) throws IOException {
        XYChart chart = new XYChartBuilder()
                .width(WIDTH)
                .height(HEIGHT)
                .title(outcome.row().title())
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
        double[] nines = IntStream.rangeClosed(0, 80)
                .mapToDouble(step -> Math.pow(10, step / 20.0))
                .toArray();
        for (Outcome.Standing standing : outcome.standings()) {
            chart.addSeries(
                            standing.entry().name(),
                            nines,
                            Arrays.stream(nines)
                                    .map(x -> Math.max(1, standing.latencyAt(percentile(x))))
                                    .toArray())
                    .setLineStyle(SeriesLines.SOLID);
        }
        save(chart, file);
    }

    private static double percentile(double oneIn) {
        return 100 - 100 / oneIn;
    }

    /** The median rates of the closed-loop rows that have the three main peers, if there are any. */
    static void throughput(List<Outcome> outcomes, Path file) throws IOException {
        List<Outcome> rows = outcomes.stream()
                .filter(outcome -> !outcome.isLatency()
                        && outcome.row().entries().stream()
                                .map(Row.Entry::name)
                                .toList()
                                .containsAll(BARS))
                .toList();
        if (rows.isEmpty()) {
            return;
        }
        CategoryChart chart = new CategoryChartBuilder()
                .width(Math.max(WIDTH, 100 * rows.size()))
                .height(HEIGHT)
                .title("Median throughput, with each peer in its best set-up")
                .yAxisTitle("Million frames per second")
                .build();
        style(chart.getStyler());
        chart.getStyler().setPlotGridVerticalLinesVisible(false).setYAxisMin(0.0);
        List<String> ids = rows.stream().map(outcome -> outcome.row().id()).toList();
        for (String name : BARS) {
            chart.addSeries(
                    name,
                    ids,
                    rows.stream()
                            .flatMap(outcome -> outcome.standings().stream())
                            .filter(standing -> standing.entry().name().equals(name))
                            .map(standing -> standing.rate().median() / 1e6)
                            .toList());
        }
        save(chart, file);
    }

    private static void style(Styler styler) {
        styler.setSeriesColors(COLOURS).setChartBackgroundColor(Color.WHITE);
    }

    private static void save(Chart<?, ?> chart, Path file) throws IOException {
        ChartEncoder.saveChart(chart, file.toString(), "png");
    }
}
