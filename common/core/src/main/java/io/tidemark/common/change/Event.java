package io.tidemark.common.change;

/** An element of a changelog inside a job. Events are immutable, rows and arrays included. */
public sealed interface Event
        permits Change,
                TruncateEvent,
                IndexEvent,
                BackfillEvent,
                WatermarkEvent,
                SplitEvent,
                SplitControl,
                MirrorEvent,
                Reject {}
