package io.tidemark.window.engine;

import io.tidemark.common.codec.Bytes;

/** Names a {@link WindowShard}: a partition and, for tumbling windows, the window's number. */
public record ShardId(Bytes partition, long number) {}
