/** The demo: the scripts in sql/ on the sandbox, checked against PostgreSQL's own answer. */
@NullMarked
package io.tidemark.cli.demo;

import org.jspecify.annotations.NullMarked;
