package io.tidemark.common.changelog.file;

import static java.nio.charset.CodingErrorAction.REPLACE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.Reject;
import io.tidemark.common.changelog.options.ChangelogOptions;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.MalformedException;
import io.tidemark.common.format.RowReader;
import io.tidemark.common.format.ValueNotation.DecimalSeparator;
import io.tidemark.common.format.message.MessageReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharsetDecoder;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reads a CSV or TSV file. Each record goes to {@link MessageReader} as a bare row. */
final class CsvRecords implements FileRecords {
    /** The header and the decimal mark are looked for in this much of a file. */
    private static final int START_CHARS = 256 << 10;

    /** Replaces bytes that are not UTF-8, so that only their row is rejected. Not a character. */
    private static final String UNDECODABLE = "\uFFFF";

    private static final Pattern ESCAPE = Pattern.compile("\\\\[\\\\bfnrtv]");

    /** The signs of old rows in the column {@code op}, as our own CSV output has it. */
    private static final Set<String> REMOVALS = Set.of("-U", "-D");

    private final Path file;
    private final String table;
    private final List<RowType.RowField> columns;
    private final MessageReader messages;
    private final CsvLayout layout;
    private final CSVFormat csv;
    private final boolean escapesAreUnclear;
    private final int[] fields;
    private final int signField;
    private final CsvCells cells;
    private final RecordLimit bytes;
    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private long line;

    static FileRecords open(
            Path file, MessageReader.Format format, @Nullable Boolean backslashEscapes)
            throws IOException {
        String start;
        try (BufferedReader text = decode(file.getFileSystem().open(file))) {
            char[] chars = new char[START_CHARS];
            start = new String(chars, 0, IOUtils.read(text, chars));
        }
        if (start.isBlank() && start.length() < START_CHARS) {
            return new JsonLineRecords(file, format);
        } else if (start.indexOf(0) >= 0) {
            throw new NonRecoverableException(
                    file
                            + ": this is not UTF-8 text: it has zero bytes, as UTF-16 and workbooks"
                            + " do. Save it as CSV in UTF-8.");
        }
        return new CsvRecords(
                file, start, format, CsvLayout.isTsv(file) ? backslashEscapes : Boolean.FALSE);
    }

    private CsvRecords(
            Path file,
            String start,
            MessageReader.Format format,
            @Nullable Boolean backslashEscapes)
            throws IOException {
        List<String> names = format.table().rowType().getFieldNames();
        this.file = file;
        this.table = format.table().name();
        this.columns = format.table().rowType().getFields();
        this.messages = new MessageReader(format);
        this.layout = CsvLayout.find(file, start, names);
        this.csv = layout.format(Boolean.TRUE.equals(backslashEscapes));
        this.escapesAreUnclear = backslashEscapes == null;
        this.fields = names.stream().mapToInt(layout::fieldOf).toArray();
        this.signField =
                names.stream().anyMatch("op"::equalsIgnoreCase) ? -1 : layout.fieldOf("op");
        boolean detects = format.notation().decimalSeparator() == DecimalSeparator.AUTO;
        this.cells = new CsvCells(detects ? showsDecimalComma(start) : null);
        this.bytes = new RecordLimit(file.getFileSystem().open(file));
        BufferedReader text = decode(bytes);
        for (int i = 0; i < layout.line(); i++) {
            text.readLine();
        }
        this.parser = csv.parse(text);
        this.records = parser.iterator();
    }

    private static BufferedReader decode(InputStream bytes) throws IOException {
        CharsetDecoder utf8 = UTF_8.newDecoder().onMalformedInput(REPLACE).replaceWith(UNDECODABLE);
        InputStream withoutBom = BOMInputStream.builder().setInputStream(bytes).get();
        return new BufferedReader(new InputStreamReader(withoutBom, utf8));
    }

    private boolean showsDecimalComma(String start) throws IOException {
        try (CSVParser sample = CSVParser.parse(start, CsvLayout.forgiving(csv.builder()))) {
            for (CSVRecord record : sample) {
                for (int i = 0; i < fields.length && record.size() == layout.header().size(); i++) {
                    if (columns.get(i).getType().is(LogicalTypeFamily.NUMERIC)
                            && CsvCells.showsDecimalComma(
                                    StringUtils.stripToEmpty(record.get(fields[i])))) {
                        return true;
                    }
                }
            }
        } catch (UncheckedIOException cutInsideAnEscape) {
            // The records before it have been seen.
        }
        return false;
    }

    @Override
    public @Nullable List<Event> next() {
        CSVRecord record = nextRecord();
        if (record == null) {
            return null;
        } else if (record.stream().allMatch(StringUtils::isBlank) || layout.isHeader(record)) {
            return List.of();
        }
        Origin origin = new Origin(0, file.getName(), line, 0, System.currentTimeMillis());
        try {
            List<Event> events = new ArrayList<>(messages.read(toRow(record), origin));
            events.replaceAll(
                    e -> e instanceof Reject r ? rejected(record, origin, r.detail()) : e);
            return events;
        } catch (MalformedException e) {
            return List.of(rejected(record, origin, e.detail()));
        }
    }

    private Event rejected(CSVRecord record, Origin origin, String detail) {
        CSVFormat plain = CSVFormat.DEFAULT.builder().setDelimiter(layout.separator()).get();
        return Reject.malformed(table, origin, detail, plain.format((Object[]) record.values()));
    }

    private ObjectNode toRow(CSVRecord record) throws MalformedException {
        // Some programs end the header with a separator, and others each row.
        int named = layout.header().size();
        while (layout.header().get(named - 1).isBlank()) {
            named--;
        }
        if (record.size() < named
                || !record.stream().skip(layout.header().size()).allMatch(StringUtils::isBlank)) {
            throw new MalformedException(
                    "it has %d fields, but the header has %d. Put a value that holds the separator or a line break in double quotes"
                            .formatted(record.size(), layout.header().size()));
        }
        ObjectNode row = JsonNodeFactory.instance.objectNode();
        for (int i = 0; i < fields.length; i++) {
            RowType.RowField column = columns.get(i);
            try {
                String field = checked(record.get(fields[i]), column);
                row.set(column.getName(), cells.read(field, column.getType()));
            } catch (MalformedException e) {
                row.set(column.getName(), RowReader.unreadable(e));
            }
        }
        if (signField >= 0 && REMOVALS.contains(Objects.toString(record.get(signField)))) {
            row.put("__deleted", "true");
        }
        return row;
    }

    private @Nullable String checked(@Nullable String field, RowType.RowField column)
            throws MalformedException {
        if (field != null && field.contains(UNDECODABLE)) {
            throw new MalformedException("not UTF-8. Save the file as CSV in UTF-8");
        } else if (field != null && escapesAreUnclear && ESCAPE.matcher(field).find()) {
            String option = ChangelogOptions.BACKSLASH_ESCAPES.key();
            throw new NonRecoverableException(
                    "%s:%d: column '%s' has a backslash, which is an escape in a database's text export, and a character in a spreadsheet's. Set '%s' to 'true' for the first, or to 'false'."
                            .formatted(file, line, column.getName(), option));
        }
        return field;
    }

    /** Broken quoting fails the job, since the start of the next record is then unknown. */
    private @Nullable CSVRecord nextRecord() {
        line = layout.line() + parser.getCurrentLineNumber() + 1;
        bytes.startRecord();
        try {
            return records.hasNext() ? records.next() : null;
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof CSVException) {
                throw new NonRecoverableException(
                        "%s:%d: a quoted field does not end at a separator or a line's end. Close its quotes, and write a quote inside it twice."
                                .formatted(file, line));
            }
            throw e;
        }
    }

    @Override
    public boolean skip() {
        return nextRecord() != null;
    }

    @Override
    public long bytesRead() {
        return bytes.count;
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }

    /** Keeps a quote that is never closed from pulling the rest of the file into memory. */
    private final class RecordLimit extends ProxyInputStream {
        private long count;
        private long recordStart;

        RecordLimit(InputStream in) {
            super(in);
        }

        void startRecord() {
            recordStart = count;
        }

        @Override
        protected void afterRead(int read) {
            count += Math.max(0, read);
            if (count - recordStart > MessageReader.MAX_BYTES) {
                throw new NonRecoverableException(
                        "%s:%d: this record is longer than %d MiB. Look for a quote that is not closed, or remove the record."
                                .formatted(file, line, MessageReader.MAX_BYTES >> 20));
            }
        }
    }
}
