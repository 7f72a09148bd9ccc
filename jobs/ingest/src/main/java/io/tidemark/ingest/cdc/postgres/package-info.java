/**
 * Reads PostgreSQL through Flink CDC. {@code PostgresCdcAssumptionsTest} checks what it assumes of
 * Flink CDC, Debezium and the JDBC driver.
 */
@NullMarked
package io.tidemark.ingest.cdc.postgres;

import org.jspecify.annotations.NullMarked;
