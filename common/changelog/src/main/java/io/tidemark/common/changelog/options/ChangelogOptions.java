package io.tidemark.common.changelog.options;

import io.tidemark.common.format.message.MessageReader.Envelope;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** The options of a {@code changelog} table that say where its changes are and how they match. */
public final class ChangelogOptions {
    public static final ConfigOption<String> TOPIC =
            ConfigOptions.key("topic")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "A Kafka [topic](#topics). A source waits for a missing one, and a sink"
                                    + " creates it. Give this or `path`.");
    public static final ConfigOption<String> PATH =
            ConfigOptions.key("path")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "A source reads this file or folder of JSON lines or [CSV](#csv-files)"
                                + " to its end, in the order of the paths. A sink writes into this"
                                + " folder. Give this or `topic`.");
    public static final ConfigOption<Envelope> ENVELOPE =
            ConfigOptions.key("envelope")
                    .enumType(Envelope.class)
                    .defaultValue(Envelope.AUTO)
                    .withDescription(
                            "The [format](#envelopes) of the messages. `auto` tells them apart,"
                                + " message by message. A sink takes only `auto` or `debezium`.");
    public static final ConfigOption<Boolean> DEDUPLICATE =
            ConfigOptions.key("deduplicate")
                    .booleanType()
                    .defaultValue(true)
                    .withDescription(
                            "Matches changes by primary key, in the [key index](#the-key-index)."
                                + " With `false`, every update and delete must carry the whole old"
                                + " row, and come once. Default: `true` with a key.");
    public static final ConfigOption<String> TABLE_NAME =
            ConfigOptions.key("table-name")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "A source reads only this table's messages: `table`, `schema.table`,"
                                + " `database.table` or all three parts, in their exact letter"
                                + " case. Bare rows name no table, and are all read. A sink puts"
                                + " the name in its messages.");
    public static final ConfigOption<Boolean> BOUNDED =
            ConfigOptions.key("bounded")
                    .booleanType()
                    .defaultValue(false)
                    .withDescription(
                            "Ends the input at the offsets that the topic had when the job started."
                                    + " Files always end.");
    public static final ConfigOption<Boolean> BACKSLASH_ESCAPES =
            ConfigOptions.key("backslash-escapes")
                    .booleanType()
                    .noDefaultValue()
                    .withDescription(
                            "Whether a backslash in a [`*.tsv` file](#csv-files) starts an escape."
                                + " If this is not set, the job stops at the first field that can"
                                + " be read both ways.");

    private ChangelogOptions() {}
}
