package io.tidemark.common.index;

import io.tidemark.common.runtime.RowProgram;
import io.tidemark.common.stream.Lateness;
import java.io.Serializable;

/**
 * How long one stream needs a table's rows, if it frees its state.
 *
 * @param eventTime gives a row's event time as its only column
 */
public record Retention(String stream, int clockSlot, RowProgram eventTime, Lateness lateness)
        implements Serializable {}
