package io.awp.examples.demo;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row of a CSV file.
 *
 * @param cells its values, without quotes or padding
 */
record CsvRow(char separator, List<String> cells) {
    private static final CsvFactory CSV =
            CsvFactory.builder().enable(CsvParser.Feature.TRIM_SPACES).build();

    /** Splits a row, or returns null if it ends inside quotes. */
    static @Nullable CsvRow parse(String text, char separator) throws MalformedLineException, IOException {
        List<String> cells = new ArrayList<>();
        try (CsvParser parser = CSV.createParser(text)) {
            parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.VALUE_STRING) {
                    cells.add(parser.getText().replace('\u00a0', ' ').strip());
                }
            }
        } catch (JsonProcessingException e) {
            if (String.valueOf(e.getOriginalMessage()).contains("closing quote")) {
                return null;
            }
            throw new MalformedLineException("text follows a closing quote; double a quote that is part of a cell");
        }
        return new CsvRow(separator, cells);
    }

    /** Returns the number of cells up to the last that is not empty. */
    int width() {
        int width = cells.size();
        while (width > 0 && cells.get(width - 1).isEmpty()) {
            width--;
        }
        return width;
    }

    /** Returns the column with this name, or -1. Letter case counts only to choose between several. */
    int indexOf(String name) {
        String wanted = name.strip();
        int exact = cells.indexOf(wanted);
        for (int i = 0; exact < 0 && i < cells.size(); i++) {
            if (cells.get(i).equalsIgnoreCase(wanted)) {
                return i;
            }
        }
        return exact;
    }

    boolean hasNumber() {
        return cells.stream().anyMatch(cell -> cell.matches("-?\\d[\\d.,]*"));
    }
}
