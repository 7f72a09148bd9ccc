/**
 * The merge into ClickHouse, which has no transactions and checks few values.
 *
 * <p>The strategies are worked out in Java, since old servers have no window functions. The client
 * is our own, over HTTP, since the JDBC driver fails on those servers.
 *
 * <p>A delete without {@code is_deleted} rewrites whole parts. Versions, and the strategy {@code
 * snapshot}, first read each key's stored row, which the sparse index finds only to within 8,192
 * rows.
 */
@NullMarked
package io.tidemark.merge.clickhouse;

import org.jspecify.annotations.NullMarked;
