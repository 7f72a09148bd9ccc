/**
 * Reads MySQL through Flink CDC. {@code MySqlCdcAssumptionsTest} checks what it assumes of Flink
 * CDC, Debezium and the binlog client.
 */
@NullMarked
package io.tidemark.ingest.cdc.mysql;

import org.jspecify.annotations.NullMarked;
