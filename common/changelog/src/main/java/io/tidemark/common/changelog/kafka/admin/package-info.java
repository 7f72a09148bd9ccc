/** Creates and inspects topics, checks ACLs, and keeps the registry of published topics. */
@NullMarked
package io.tidemark.common.changelog.kafka.admin;

import org.jspecify.annotations.NullMarked;
