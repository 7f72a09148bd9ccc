package io.tidemark.common.syntax;

import io.tidemark.common.script.Token;
import java.util.List;

/** The columns that a stream's window adds to those of its source. */
public final class WindowColumns {
    public static final String START = "_wstart";
    public static final String END = "_wend";
    public static final String DURATION = "_wduration";
    public static final String SEQUENCE = "_wseq";
    public static final List<String> ALL = List.of(START, END, DURATION, SEQUENCE);

    private WindowColumns() {}

    public static boolean has(Token name) {
        return ALL.stream().anyMatch(name::is);
    }
}
