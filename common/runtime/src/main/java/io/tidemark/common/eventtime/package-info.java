/**
 * Event time. Each input partition (split) has a <em>clock</em> for each stream: the highest event
 * time that it has delivered. A stream's watermark is the lowest of these less its delay, and its
 * <em>slot</em> is its index among the streams that read the table. A table is <em>at rest</em>
 * when all of it has been read and its time has stood still for a few seconds.
 *
 * <p>Our watermark is not Flink's, which is one number, is not stored, and knows nothing of
 * snapshots. The clocks are kept in state, and travel as {@code WatermarkEvent}s to every subtask
 * behind a shuffle. The manual and the topics call the watermark the <em>mark</em>.
 *
 * <p>Subtasks exchange their {@code SplitProgress} through the JobManager, to move the clocks of
 * idle splits, and to pause a split whose <em>drift</em>, its lead over the others, is too large.
 */
@NullMarked
package io.tidemark.common.eventtime;

import org.jspecify.annotations.NullMarked;
