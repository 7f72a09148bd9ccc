/**
 * The one place that subclasses the internal classes of Flink's Kafka connector or reads their
 * private fields. {@code KafkaConnectorAssumptionsTest} checks what it assumes.
 */
@NullMarked
package io.tidemark.common.changelog.kafka.internals;

import org.jspecify.annotations.NullMarked;
