package io.tidemark.merge.verify;

import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.change.NetworkTypeInfo;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;

/**
 * The result of comparing one row. Its parts are JSON objects, or empty. That of a rejected row has
 * the record as its key, and the cause as what was found.
 *
 * @param key the whole row, if the table has no key
 * @param tolerance why the difference is no fault, or empty
 * @param clocks if it is a fault only in a source at rest, the clocks that must stand still
 * @param table in a mirror, the one that it is about
 */
public record Finding(
        Kind kind,
        String key,
        String expected,
        String found,
        String tolerance,
        String clocks,
        String table) {
    /** How the target's row stands to the recomputed one. */
    public enum Kind {
        EQUAL,
        MISSING,
        EXTRA,
        DIFFERENT,

        /** A source row that the scripts reject, so that neither side has it. */
        REJECTED,

        /** It only names a table, which may be empty. */
        NO_ROW
    }

    public static final TypeInformation<Finding> TYPE =
            new NetworkTypeInfo<>(Finding.class, new FindingSerializer());

    static final Finding EQUAL = new Finding(Kind.EQUAL, "", "", "", "", "", "");
    static final Finding NO_ROW = new Finding(Kind.NO_ROW, "", "", "", "", "", "");

    public Finding in(String name) {
        return new Finding(kind, key, expected, found, tolerance, clocks, name);
    }

    private record FindingSerializer() implements NetworkSerializer<Finding> {
        @Override
        public void write(Finding finding, DataOutputView out) throws IOException {
            for (String part :
                    List.of(
                            finding.kind.name(),
                            finding.key,
                            finding.expected,
                            finding.found,
                            finding.tolerance,
                            finding.clocks,
                            finding.table)) {
                StringValue.writeString(part, out);
            }
        }

        @Override
        public Finding read(DataInputView in) throws IOException {
            return new Finding(
                    Kind.valueOf(StringValue.readString(in)),
                    StringValue.readString(in),
                    StringValue.readString(in),
                    StringValue.readString(in),
                    StringValue.readString(in),
                    StringValue.readString(in),
                    StringValue.readString(in));
        }
    }
}
