/**
 * What operators store about their own state: its signature, and the repairs that were carried out
 * on it.
 *
 * <p>A <em>signature</em> is the clauses of a script that give the state its meaning. A
 * <em>repair</em> is a {@code --rebuild}, {@code --from-now} or {@code --resnapshot}. Each operator
 * stores the last request that it carried out, so a restart with the same arguments does not repeat
 * it.
 *
 * <p>On a new request a source reads all again, the key index's {@code IndexRepair} passes on what
 * differs, and {@code ReconcileOperator} does so against the rows that a sink's {@code SinkScanner}
 * reads back.
 */
@NullMarked
package io.tidemark.common.state;

import org.jspecify.annotations.NullMarked;
