package io.tidemark.common.normalize;

import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.lateness.AllowedLateness;
import java.io.Serializable;

/**
 * How long one stream needs a table's rows, if it frees its state.
 *
 * @param eventTime gives a row's event time as its only column
 */
public record StreamRetention(
        String stream, int clockSlot, RowProgram eventTime, AllowedLateness lateness)
        implements Serializable {}
