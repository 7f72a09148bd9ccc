package io.tidemark.common.changelog.options;

import io.tidemark.common.format.message.MessageReader.Envelope;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** The options of a {@code changelog} table that say where its changes are and how they match. */
public final class ChangelogOptions {
    public static final ConfigOption<String> TOPIC =
            ConfigOptions.key("topic").stringType().noDefaultValue();
    public static final ConfigOption<String> PATH =
            ConfigOptions.key("path").stringType().noDefaultValue();
    public static final ConfigOption<Envelope> ENVELOPE =
            ConfigOptions.key("envelope").enumType(Envelope.class).defaultValue(Envelope.AUTO);
    public static final ConfigOption<Boolean> DEDUPLICATE =
            ConfigOptions.key("deduplicate").booleanType().defaultValue(true);
    public static final ConfigOption<String> TABLE_NAME =
            ConfigOptions.key("table-name").stringType().noDefaultValue();
    public static final ConfigOption<Boolean> BOUNDED =
            ConfigOptions.key("bounded").booleanType().defaultValue(false);
    public static final ConfigOption<Boolean> BACKSLASH_ESCAPES =
            ConfigOptions.key("backslash-escapes").booleanType().noDefaultValue();

    private ChangelogOptions() {}
}
