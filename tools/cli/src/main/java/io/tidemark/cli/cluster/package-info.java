/** The commands that operate jobs on a Flink cluster, through its REST API. */
@NullMarked
package io.tidemark.cli.cluster;

import org.jspecify.annotations.NullMarked;
