package io.tidemark.cli.topics;

import static java.util.Objects.requireNonNull;

import io.tidemark.cli.topics.SubscriptionRequest.From;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.error.Suggestion;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/** The settings of Kafka's consumer, and those that TDengine's users bring. */
public final class ClientSettings {
    /** A value, and where the user wrote it. */
    record Given(String value, String place) {}

    private static final String BROKERS = CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;
    private static final String WITH_TABLE = "msg.with.table.name";
    private static final String USER = "td.connect.user";
    private static final String PASSWORD = "td.connect.pass";
    private static final String TYPE = "td.connect.type";
    static final String HOST = "td.connect.ip";
    static final String PORT = "td.connect.port";
    private static final String HEARTBEAT = "enable.heartbeat.background";

    /** We act on these ourselves, so the consumer does not get them. */
    private static final Set<String> OWN =
            Set.of(
                    WITH_TABLE,
                    USER,
                    PASSWORD,
                    TYPE,
                    HOST,
                    PORT,
                    HEARTBEAT,
                    ConsumerConfig.GROUP_ID_CONFIG,
                    ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                    ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                    ConsumerConfig.AUTO_COMMIT_INTERVAL_MS_CONFIG,
                    ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG,
                    ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG);

    private final Map<String, Given> given;

    ClientSettings(Map<String, Given> given, Consumer<String> warnings) {
        this.given = given;
        Set<String> known = new HashSet<>(ConsumerConfig.configNames());
        known.addAll(OWN);
        for (String key : new TreeSet<>(given.keySet())) {
            if (!known.contains(key)) {
                Optional<String> meant = Suggestion.closest(key, known);
                if (meant.isPresent()) {
                    throw error(
                            key,
                            "unknown setting '%s'. Did you mean '%s'?".formatted(key, meant.get()));
                }
                // The second line of a wrapped password reads as a key, so quote only plain names.
                String what = key.matches("[a-z]+(\\.[a-z0-9]+)+") ? "'" + key + "'" : "a line";
                warnings.accept(
                        "%s: %s is no setting of Kafka's consumer. It is passed on, for a plug-in to read."
                                .formatted(place(key), what));
            }
        }
        if (!flag(HEARTBEAT).orElse(true)) {
            warnings.accept(
                    place(HEARTBEAT)
                            + ": heartbeats are always sent in the background, so this has no"
                            + " effect.");
        }
        if (text(ConsumerConfig.ISOLATION_LEVEL_CONFIG)
                .filter(level -> !level.equals("read_committed"))
                .isPresent()) {
            warnings.accept(
                    place(ConsumerConfig.ISOLATION_LEVEL_CONFIG)
                            + ": only committed messages are read, so this has no effect.");
        }
    }

    public SubscriptionRequest request(String topic, boolean untilEnd) {
        Map<String, From> starts =
                Map.of("earliest", From.START, "latest", From.END, "none", From.NONE);
        From from = choice(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, starts).orElse(From.START);
        String group = text(ConsumerConfig.GROUP_ID_CONFIG).orElse(null);
        return new SubscriptionRequest(topic, group, from, Map.of(), null, untilEnd);
    }

    public boolean commits() {
        return flag(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG).orElse(true)
                && text(ConsumerConfig.GROUP_ID_CONFIG).isPresent();
    }

    public Duration commitInterval() {
        String key = ConsumerConfig.AUTO_COMMIT_INTERVAL_MS_CONFIG;
        String millis = text(key).orElse("5000");
        if (!millis.matches("[0-9]{1,9}")) {
            throw error(
                    key, "'" + key + "' cannot be '" + millis + "'. Use a number of milliseconds.");
        }
        return Duration.ofMillis(Long.parseLong(millis));
    }

    public Optional<Boolean> withTableName() {
        return flag(WITH_TABLE);
    }

    public boolean throughWebSocket() {
        return choice(TYPE, Map.of("ws", true, "websocket", true, "jni", false, "native", false))
                .orElse(false);
    }

    /** The brokers or, through a WebSocket, the server. */
    public String address(int defaultPort) {
        String port = text(PORT).orElse(String.valueOf(defaultPort));
        return text(BROKERS).orElse(text(HOST).orElse("localhost") + ":" + port);
    }

    public Optional<String> password() {
        return Optional.ofNullable(given.get(PASSWORD)).map(Given::value);
    }

    /** What Kafka's clients get. */
    public Map<String, String> kafka() {
        Map<String, String> client = new HashMap<>();
        given.forEach((key, setting) -> client.put(key, setting.value()));
        client.keySet().removeAll(OWN);
        client.put(BROKERS, address(9092));
        if (text(USER).isPresent() != password().isPresent()) {
            throw error(
                    password().isPresent() ? PASSWORD : USER,
                    "'" + USER + "' and '" + PASSWORD + "' go together. Give both, or neither.");
        } else if (password().isPresent()) {
            logIn(client, text(USER).orElseThrow(), password().get());
        }
        return client;
    }

    private void logIn(Map<String, String> client, String user, String password) {
        String mechanism =
                text(SaslConfigs.SASL_MECHANISM).orElse("PLAIN").toUpperCase(Locale.ROOT);
        if (given.containsKey(SaslConfigs.SASL_JAAS_CONFIG)
                || !(mechanism.equals("PLAIN") || mechanism.startsWith("SCRAM-"))) {
            throw error(
                    USER,
                    "'%s' logs in by PLAIN or SCRAM, and in place of '%s'. Remove one of them."
                            .formatted(USER, SaslConfigs.SASL_JAAS_CONFIG));
        }
        boolean encrypted =
                text(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG)
                        .orElse("")
                        .toUpperCase(Locale.ROOT)
                        .endsWith("SSL");
        client.put(
                CommonClientConfigs.SECURITY_PROTOCOL_CONFIG,
                encrypted ? "SASL_SSL" : "SASL_PLAINTEXT");
        client.put(SaslConfigs.SASL_MECHANISM, mechanism);
        Class<?> module =
                mechanism.equals("PLAIN") ? PlainLoginModule.class : ScramLoginModule.class;
        client.put(
                SaslConfigs.SASL_JAAS_CONFIG,
                "%s required username=%s password=%s;"
                        .formatted(module.getName(), quoted(user), quoted(password)));
    }

    private static String quoted(String value) {
        return '"'
                + value.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }

    private Optional<String> text(String key) {
        return Optional.ofNullable(given.get(key))
                .map(setting -> setting.value().strip())
                .filter(value -> !value.isEmpty());
    }

    private Optional<Boolean> flag(String key) {
        return choice(key, Map.of("true", true, "false", false));
    }

    private <T> Optional<T> choice(String key, Map<String, T> meanings) {
        Optional<String> value = text(key);
        Optional<T> meaning = value.map(word -> meanings.get(word.toLowerCase(Locale.ROOT)));
        if (value.isPresent() && meaning.isEmpty()) {
            String allowed = String.join(", ", new TreeSet<>(meanings.keySet()));
            throw error(
                    key,
                    "'%s' cannot be '%s'. Use one of: %s.".formatted(key, value.get(), allowed));
        }
        return meaning;
    }

    private String place(String key) {
        return requireNonNull(given.get(key)).place();
    }

    private ScriptException error(String key, String message) {
        return new ScriptException(place(key) + ": " + message);
    }
}
