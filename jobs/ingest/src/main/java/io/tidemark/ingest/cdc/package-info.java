/**
 * Log capture. Only this package and those below it know Flink CDC, Debezium and the binlog client.
 * This one turns what either log tells into transactions.
 *
 * <p>Flink CDC's own source cannot scan a table again, so we run only its reader of MySQL's log,
 * and keep positions of our own.
 */
@NullMarked
package io.tidemark.ingest.cdc;

import org.jspecify.annotations.NullMarked;
