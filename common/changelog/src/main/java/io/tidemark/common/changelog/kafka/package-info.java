/**
 * The records that we put into a topic: rows, markers and table descriptions.
 *
 * <p>A marker goes to every partition, in the transaction of the rows that it follows. Where a
 * topic has several tables, each Kafka key starts with the table, since compaction would otherwise
 * take two tables' rows for one. For the same reason each definition of a mirror's table has a key
 * of its own. Each row of a writer that publishes watermarks says so, so that a reader that starts
 * between two of them waits for the next.
 */
@NullMarked
package io.tidemark.common.changelog.kafka;

import org.jspecify.annotations.NullMarked;
