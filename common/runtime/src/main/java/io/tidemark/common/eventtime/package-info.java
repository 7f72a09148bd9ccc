/**
 * Event time. Each input partition (split) has a <em>clock</em> for each stream: the highest event
 * time that it has delivered. A stream's watermark is the lowest of these less its delay, and its
 * <em>slot</em> is its index among the streams that read the table. A table is <em>at rest</em>
 * when all of it has been read and its time has stood still for a few seconds.
 */
@NullMarked
package io.tidemark.common.eventtime;

import org.jspecify.annotations.NullMarked;
