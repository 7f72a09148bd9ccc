/**
 * Log capture through Flink CDC. Only this package and those below it know Flink CDC, Debezium and
 * the binlog client. This one holds what both databases share: reading Debezium's records.
 */
@NullMarked
package io.tidemark.ingest.cdc;

import org.jspecify.annotations.NullMarked;
