/**
 * Log capture. Only this package and those below it know Flink CDC, Debezium and the binlog client.
 * This one turns what either log tells into transactions.
 */
@NullMarked
package io.tidemark.ingest.cdc;

import org.jspecify.annotations.NullMarked;
