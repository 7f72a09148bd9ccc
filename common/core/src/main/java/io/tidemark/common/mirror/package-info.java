/**
 * The tables of a whole database, whose columns are known only while the job runs.
 *
 * <p>Flink's types are fixed when a job starts, so a mirror's schema is data: its rows travel as
 * texts, behind their table's definition, and all tables share one chain of operators.
 *
 * <p>A <em>bag</em> is a table without a key. A <em>load</em> is a series of changes that starts
 * with all rows of a table.
 */
@NullMarked
package io.tidemark.common.mirror;

import org.jspecify.annotations.NullMarked;
