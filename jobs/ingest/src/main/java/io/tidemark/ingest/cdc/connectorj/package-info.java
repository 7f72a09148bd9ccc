/**
 * Gives Flink CDC and the binlog client the login and TLS of the script's URL. The one place that
 * extends Connector/J's internal classes; {@code ConnectorJAssumptionsTest} checks what it assumes.
 */
@NullMarked
package io.tidemark.ingest.cdc.connectorj;

import org.jspecify.annotations.NullMarked;
