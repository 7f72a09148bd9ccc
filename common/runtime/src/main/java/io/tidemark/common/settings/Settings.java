package io.tidemark.common.settings;

import io.tidemark.common.error.ScriptException;
import io.tidemark.common.error.Suggestion;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.Secrets;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.script.Variables;
import io.tidemark.common.state.RepairRequests;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableConfig;

/**
 * A script's settings, from the cluster's configuration, {@code SET} and {@code -D}; the later
 * wins.
 *
 * <p>The {@code tidemark.*} settings are kept out of Flink's configuration, because they may hold
 * credentials and Flink shows its configuration on its web page.
 */
public final class Settings {
    /** What happens to open windows when bounded input ends. */
    public enum EndOfInput {
        CLOSE,
        KEEP_OPEN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** What a sink does when the restored state is older than what it has committed. */
    public enum RestoreBehind {
        REFUSE,
        REPLAY
    }

    /** What a start without state does with rows that it wrote earlier, and no longer gives. */
    public enum StaleRows {
        AUTO,
        DELETE,
        KEEP
    }

    public static final ConfigOption<String> NAME =
            ConfigOptions.key("tidemark.name")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "The job's [identity](guarantees.md#identity). Its replication slots,"
                                + " Kafka transactions and folder under `--state` are named after"
                                + " it, so keep it as long as you keep the state. Default: the"
                                + " file's name without `.sql`.");
    public static final ConfigOption<String> KAFKA =
            ConfigOptions.key("tidemark.kafka")
                    .stringType()
                    .defaultValue("localhost:9092")
                    .withDescription(
                            "The Kafka brokers. `tidemark.kafka.properties.*` adds client"
                                    + " properties, such as SASL.");
    public static final ConfigOption<Duration> IDLE_TIMEOUT =
            ConfigOptions.key("tidemark.idle-timeout")
                    .durationType()
                    .defaultValue(Duration.ofMinutes(1))
                    .withDescription(
                            "How long other partitions must deliver before a silent one is"
                                + " [idle](event-time.md#idle-partitions), and no longer holds the"
                                + " watermark back. Zero is refused.");
    public static final ConfigOption<Duration> MAX_FUTURE =
            ConfigOptions.key("tidemark.max-future")
                    .durationType()
                    .defaultValue(Duration.ZERO)
                    .withDescription(
                            "How far [ahead of the wall"
                                + " clock](event-time.md#stamps-ahead-of-the-wall-clock) a row's"
                                + " timestamp may move event time. Keep it below `WATERMARK`, or"
                                + " one fast device makes the others' rows late.");
    public static final ConfigOption<EndOfInput> END_OF_INPUT =
            ConfigOptions.key("tidemark.end-of-input")
                    .enumType(EndOfInput.class)
                    .defaultValue(EndOfInput.CLOSE)
                    .withDescription(
                            "`close` closes and reports the open windows when input ends."
                                    + " `keep-open` leaves them unreported then, and also when the"
                                    + " input is [at rest](event-time.md#a-table-at-rest).");
    public static final ConfigOption<String> REJECTS_PATH =
            ConfigOptions.key("tidemark.rejects.path")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "The folder for [rejects](guarantees.md#rejects): records that the job"
                                    + " could not read or apply. Default: `rejects` beside the"
                                    + " checkpoints, or else in the working folder.");
    public static final ConfigOption<String> REJECTS_TOPIC =
            ConfigOptions.key("tidemark.rejects.topic")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "A topic for the rejects, created if it is missing. They then go to a"
                                    + " folder only if `tidemark.rejects.path` is set too.");
    public static final ConfigOption<RestoreBehind> RESTORE_BEHIND =
            ConfigOptions.key("tidemark.restore.behind")
                    .enumType(RestoreBehind.class)
                    .defaultValue(RestoreBehind.REFUSE)
                    .withDescription(
                            "What a job does when its restored state is [older than what a sink has"
                                + " committed](guarantees.md#older-state). `refuse` stops it, and"
                                + " `replay` writes the changes again.");
    public static final ConfigOption<StaleRows> STALE_ROWS =
            ConfigOptions.key("tidemark.stale-rows")
                    .enumType(StaleRows.class)
                    .defaultValue(StaleRows.AUTO)
                    .withDescription(
                            "What a [start without state](guarantees.md#a-start-without-state) does"
                                + " with rows that the job wrote earlier and no longer gives."
                                + " `auto` deletes them, but stops if they may have been kept on"
                                + " purpose. `delete` and `keep` decide that.");
    public static final ConfigOption<Boolean> PREFLIGHT =
            ConfigOptions.key("tidemark.preflight")
                    .booleanType()
                    .defaultValue(true)
                    .withDescription(
                            "Checks servers, tables and files before the job starts. Turn it off if"
                                    + " only the TaskManagers can reach them. A wrong address then"
                                    + " shows only when the job runs.");

    public static final ConfigOption<String> SECRETS_PATH =
            ConfigOptions.key(Variables.SECRETS_PATH)
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "A folder with a file for each [secret](runbook.md#secrets). Give it by"
                                    + " `-D` or in Flink's configuration. `SET` is refused, because"
                                    + " variables are filled in first.");
    public static final ConfigOption<Integer> TOPIC_PARTITIONS =
            ConfigOptions.key("tidemark.topic.partitions")
                    .intType()
                    .defaultValue(-1)
                    .withDescription(
                            "The number of partitions of a [topic that the job"
                                + " creates](topics.md#create-topic), from 1 to 32767. An existing"
                                + " topic is not changed. Default: the brokers'.");
    public static final ConfigOption<Integer> TOPIC_REPLICAS =
            ConfigOptions.key("tidemark.topic.replication-factor")
                    .intType()
                    .defaultValue(-1)
                    .withDescription(
                            "The number of replicas of a topic that the job creates. Default: the"
                                    + " brokers'.");
    public static final ConfigOption<Duration> TOPIC_RETENTION =
            ConfigOptions.key("tidemark.topic.retention")
                    .durationType()
                    .noDefaultValue()
                    .withDescription(
                            "How long a topic that the job creates keeps a message, even the latest"
                                + " one of a key. Zero is refused. Default: for ever with a key,"
                                + " and else the brokers'.");
    public static final List<ConfigOption<?>> ALL =
            List.of(
                    NAME,
                    KAFKA,
                    IDLE_TIMEOUT,
                    MAX_FUTURE,
                    END_OF_INPUT,
                    REJECTS_PATH,
                    REJECTS_TOPIC,
                    RESTORE_BEHIND,
                    STALE_ROWS,
                    PREFLIGHT,
                    SECRETS_PATH,
                    TOPIC_PARTITIONS,
                    TOPIC_REPLICAS,
                    TOPIC_RETENTION);

    private static final String PREFIX = "tidemark.";
    private static final String KAFKA_PROPERTIES = "tidemark.kafka.properties.";

    private final Configuration ours = new Configuration();
    private final Configuration flink = new Configuration();
    private final Map<String, String> places = new HashMap<>();

    private final RepairRequests repairs;
    private final Configuration cluster;
    private boolean inputGoesOn;

    private Settings(RepairRequests repairs, Configuration cluster) {
        this.cluster = cluster;
        this.repairs = repairs;
    }

    /**
     * Reads the settings of a script.
     *
     * @param cluster Flink's configuration, which may hold {@code tidemark.*} settings too
     * @param definitions the {@code -D} list; a key without a dot is a variable, not a setting
     */
    public static Settings of(
            Script script, Map<String, String> cluster, Map<String, String> definitions) {
        Settings settings =
                new Settings(new RepairRequests(definitions), Configuration.fromMap(cluster));
        settings.put(NAME.key(), script.baseName(), script.file());
        cluster.forEach(
                (key, value) -> {
                    if (key.startsWith(PREFIX)) {
                        settings.put(key, value, "the Flink configuration");
                    }
                });
        script.statements().stream()
                .filter(statement -> statement.startsWith("SET"))
                .forEach(settings::set);
        definitions.forEach(
                (key, value) -> {
                    if (key.contains(".")) {
                        settings.put(key, value, "-D " + key);
                    }
                });
        if (settings.get(IDLE_TIMEOUT).toMillis() == 0) {
            throw settings.error(
                    IDLE_TIMEOUT.key(),
                    "'%s' is zero, so a partition would be idle between any two rows. Give it a time such as '1 min', or '365 d' to wait for every partition."
                            .formatted(IDLE_TIMEOUT.key()));
        }
        settings.checkTopicLayout();
        return settings;
    }

    /**
     * Keeps windows open at the end of bounded input, as an unbounded job would. For {@code
     * verify}.
     */
    public void assumeInputGoesOn() {
        inputGoesOn = true;
    }

    /** Whether the end of bounded input closes every window. */
    public boolean closesAtEnd() {
        return !inputGoesOn && get(END_OF_INPUT) == EndOfInput.CLOSE;
    }

    private void checkTopicLayout() {
        for (ConfigOption<Integer> count : List.of(TOPIC_PARTITIONS, TOPIC_REPLICAS)) {
            if (find(count).filter(value -> value < 1 || value > Short.MAX_VALUE).isPresent()) {
                throw error(
                        count.key(),
                        "'%s' cannot be %s. Use a number from 1 to %s, or remove it for the brokers' default."
                                .formatted(count.key(), get(count), Short.MAX_VALUE));
            }
        }
        if (find(TOPIC_RETENTION).filter(time -> time.toMillis() == 0).isPresent()) {
            throw error(
                    TOPIC_RETENTION.key(),
                    "'%s' is zero, so Kafka would delete messages before they are read. Give it a time such as '7 d'."
                            .formatted(TOPIC_RETENTION.key()));
        }
    }

    private void set(SqlStatement statement) {
        TokenCursor cursor = statement.cursor();
        cursor.expect("SET");
        Token key =
                cursor.expect(Token.Kind.STRING, "a setting in quotes, as in SET 'key' = 'value'");
        cursor.expect("=");
        Token value = cursor.expect(Token.Kind.STRING, "a value in quotes");
        cursor.expectEnd();
        if (key.value().strip().equals(SECRETS_PATH.key())) {
            throw key.error(
                    "variables are filled in before SET is read. Give '"
                            + SECRETS_PATH.key()
                            + "' by -D, or in Flink's configuration.");
        }
        put(key.value().strip(), value.value(), key.position().toString());
    }

    private void put(String key, String value, String place) {
        places.put(key, place);
        if (!key.startsWith(PREFIX)) {
            Optional<String> meant = Suggestion.closest(key, OptionValues.keys(ALL));
            if (meant.isPresent()) {
                throw error(
                        key, "unknown setting '" + key + "'. Did you mean '" + meant.get() + "'?");
            }
            flink.setString(key, value);
            return;
        }
        ours.setString(key, value);
        if (!key.startsWith(KAFKA_PROPERTIES)) {
            if (value.isBlank()) {
                throw error(key, "'" + key + "' is empty. Give it a value, or remove it.");
            }
            OptionValues.check("setting", key, ALL, ours, this::error);
        }
    }

    public <T> T get(ConfigOption<T> option) {
        return ours.get(option);
    }

    public <T> Optional<T> find(ConfigOption<T> option) {
        return ours.getOptional(option);
    }

    public String name() {
        return get(NAME);
    }

    public RepairRequests repairs() {
        return repairs;
    }

    public boolean replaysIfBehind() {
        return get(RESTORE_BEHIND) == RestoreBehind.REPLAY;
    }

    /** The Kafka client properties that every table and topic starts from. */
    public Map<String, String> kafkaProperties() {
        Map<String, String> properties = new HashMap<>(Map.of("bootstrap.servers", get(KAFKA)));
        properties.putAll(OptionValues.withPrefix(KAFKA_PROPERTIES, ours.toMap()));
        return properties;
    }

    public void noteSecrets(Secrets secrets) {
        ours.toMap().forEach(secrets::note);
        flink.toMap().forEach(secrets::note);
    }

    /** The script's {@code table.local-time-zone}. */
    public ZoneId localZone() {
        TableConfig config = TableConfig.getDefault();
        config.addConfiguration(cluster);
        config.addConfiguration(flink);
        return config.getLocalTimeZone();
    }

    public Configuration flink() {
        return new Configuration(flink);
    }

    /** An error in a setting, prefixed with the place where it was set. */
    public ScriptException error(String key, String message) {
        return new ScriptException(placeOf(key) + ": " + message);
    }

    /** Where a setting was made, for messages. */
    public String placeOf(String key) {
        return places.getOrDefault(key, "the Flink configuration");
    }
}
