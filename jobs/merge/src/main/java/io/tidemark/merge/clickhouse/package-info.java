/** The merge into ClickHouse, which has no transactions and checks few values. */
@NullMarked
package io.tidemark.merge.clickhouse;

import org.jspecify.annotations.NullMarked;
