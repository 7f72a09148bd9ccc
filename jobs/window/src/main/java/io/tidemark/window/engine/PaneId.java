package io.tidemark.window.engine;

import io.tidemark.common.bytes.Bytes;

/** One partition's rows from {@code startMs} to the start of its next pane. */
public record PaneId(Bytes partition, long startMs) {}
