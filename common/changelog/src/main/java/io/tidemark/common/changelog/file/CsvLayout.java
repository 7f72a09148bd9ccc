package io.tidemark.common.changelog.file;

import static java.util.Comparator.comparingInt;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.error.Suggestion;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.core.fs.Path;

/**
 * The position of a CSV file's header, and its separator. The header is the first line that names
 * all declared columns when split at a comma, semicolon, tab or bar. Lines above it are skipped.
 *
 * @param line the header's line, from 1
 * @param header its fields as they are written
 */
record CsvLayout(char separator, int line, List<String> header) {
    private static final int MAX_TITLE_LINES = 100;

    static boolean isCsv(Path file) {
        return file.getName().toLowerCase(Locale.ROOT).endsWith(".csv") || isTsv(file);
    }

    static boolean isTsv(Path file) {
        return file.getName().toLowerCase(Locale.ROOT).endsWith(".tsv");
    }

    /** Finds the header in the start of a file that is not blank, or refuses the file. */
    static CsvLayout find(Path file, String start, List<String> columns) throws IOException {
        List<String> lines = start.lines().limit(MAX_TITLE_LINES + 1).toList();
        List<CsvLayout> candidates = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            List<CsvLayout> readings = new ArrayList<>();
            for (char separator : (isTsv(file) ? "\t,;|" : ",;\t|").toCharArray()) {
                readings.add(new CsvLayout(separator, i + 1, fields(lines.get(i), separator)));
            }
            readings.sort(comparingInt(reading -> -reading.header.size()));
            candidates.addAll(readings);
        }
        CsvLayout best =
                candidates.stream()
                        .min(comparingInt(candidate -> candidate.lacking(columns).size()))
                        .orElseThrow();
        best.requireColumns(file, columns);
        return best;
    }

    private static List<String> fields(String line, char separator) throws IOException {
        CSVFormat forgiving = forgiving(CSVFormat.DEFAULT.builder().setDelimiter(separator));
        try (CSVParser parser = CSVParser.parse(line, forgiving)) {
            return parser.stream().findFirst().map(CSVRecord::toList).orElse(List.of());
        }
    }

    /** For a sample of a file, which may end inside a field. */
    static CSVFormat forgiving(CSVFormat.Builder format) {
        return format.setLenientEof(true).setTrailingData(true).get();
    }

    private void requireColumns(Path file, List<String> columns) {
        List<String> lacking = lacking(columns);
        if (lacking.size() == columns.size()) {
            throw new NonRecoverableException(
                    "%s: no line near its start names the columns %s. Give the file a header with these names, apart by commas, semicolons, tabs or bars. PostgreSQL's COPY writes one with HEADER."
                            .formatted(file, String.join(", ", columns)));
        } else if (!lacking.isEmpty()) {
            String present =
                    Suggestion.closest(lacking.get(0), header)
                            .map(name -> "'" + name + "'")
                            .orElse(StringUtils.abbreviate(String.join(", ", header), 300));
            throw new NonRecoverableException(
                    "%s:%d: the header has no column '%s'. It has %s. Name it alike in the file and the script, or do not declare it."
                            .formatted(file, line, lacking.get(0), present));
        }
        for (String column : columns) {
            List<Integer> fields = fieldsNamed(column);
            if (fields.size() > 1) {
                throw new NonRecoverableException(
                        "%s:%d: column '%s' may be field %d or %d of the header. Rename one of them."
                                .formatted(
                                        file, line, column, fields.get(0) + 1, fields.get(1) + 1));
            }
        }
    }

    private List<String> lacking(List<String> columns) {
        List<String> names = header.stream().map(CsvLayout::fold).toList();
        return columns.stream().filter(column -> !names.contains(fold(column))).toList();
    }

    /** The field that holds a column, from 0, or -1. */
    int fieldOf(String column) {
        return fieldsNamed(column).stream().findFirst().orElse(-1);
    }

    private List<Integer> fieldsNamed(String column) {
        UnaryOperator<String> spelling = header.contains(column) ? name -> name : CsvLayout::fold;
        return IntStream.range(0, header.size())
                .filter(i -> spelling.apply(header.get(i)).equals(spelling.apply(column)))
                .boxed()
                .toList();
    }

    /** Normalizes a name, so that "Meter ID" matches the column meter_id. */
    private static String fold(String name) {
        return StringUtils.strip(name, " \t\u00a0\"" + ByteOrderMark.UTF_BOM)
                .replaceAll("[ -]", "_")
                .toLowerCase(Locale.ROOT);
    }

    /** Whether a record repeats the header, as happens when files are concatenated. */
    boolean isHeader(CSVRecord record) {
        IntPredicate repeats =
                i -> fold(Objects.toString(record.get(i), "")).equals(fold(header.get(i)));
        return record.size() == header.size()
                && IntStream.range(0, record.size()).allMatch(repeats);
    }

    /** How the lines below the header are read. A field that is empty and not quoted is null. */
    CSVFormat format(boolean backslashEscapes) {
        CSVFormat.Builder format =
                backslashEscapes
                        ? CSVFormat.POSTGRESQL_TEXT.builder()
                        : CSVFormat.DEFAULT.builder().setQuoteMode(QuoteMode.ALL_NON_NULL);
        return format.setDelimiter(separator)
                .setIgnoreEmptyLines(false)
                // A header such as "a, b, c" shows that spaces after separators are padding.
                .setIgnoreSurroundingSpaces(
                        header.size() > 1
                                && header.stream().skip(1).allMatch(name -> name.startsWith(" ")))
                .get();
    }
}
