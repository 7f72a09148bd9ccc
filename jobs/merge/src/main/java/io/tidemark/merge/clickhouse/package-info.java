/** The merge into ClickHouse, which has no transactions and checks few values. Internal. */
@NullMarked
package io.tidemark.merge.clickhouse;

import org.jspecify.annotations.NullMarked;
