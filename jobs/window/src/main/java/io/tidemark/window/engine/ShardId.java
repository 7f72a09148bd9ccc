package io.tidemark.window.engine;

import io.tidemark.common.codec.Bytes;

/** One timeline of one partition. */
public record ShardId(Bytes partition, long number) {}
