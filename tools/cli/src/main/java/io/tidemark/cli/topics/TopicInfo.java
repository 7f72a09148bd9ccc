package io.tidemark.cli.topics;

import io.tidemark.common.changelog.kafka.TableMeta;
import java.util.List;

/**
 * A topic that exists.
 *
 * @param tables empty unless {@code CREATE TOPIC} made it
 */
public record TopicInfo(String name, String id, List<TableMeta> tables) {}
