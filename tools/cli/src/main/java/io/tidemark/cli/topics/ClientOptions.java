package io.tidemark.cli.topics;

import io.tidemark.cli.console.Terminal;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.settings.Settings;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.CommonClientConfigs;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how to reach Kafka. */
public final class ClientOptions {
    private static final String BROKERS = CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;
    private static final String SCRIPT_PREFIX = Settings.KAFKA.key() + ".properties.";

    @Option(
            names = "-D",
            paramLabel = "KEY=VALUE",
            description =
                    "A setting of Kafka's consumer, such as bootstrap.servers. Wins over --config.")
    private Map<String, String> definitions = new LinkedHashMap<>();

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "A properties file with such settings. It is the place for passwords.")
    private @Nullable Path file;

    /** Throws {@link ScriptException}. */
    public ClientSettings read(Terminal terminal) {
        Map<String, ClientSettings.Given> given = new HashMap<>();
        if (file != null) {
            String place = file.toString();
            Properties loaded = load(file);
            for (String key : loaded.stringPropertyNames()) {
                given.put(kafkaName(key), new ClientSettings.Given(loaded.getProperty(key), place));
            }
        }
        if (definitions.containsKey(ClientSettings.HOST)
                || definitions.containsKey(ClientSettings.PORT)) {
            given.remove(BROKERS);
        }
        definitions.forEach(
                (key, value) ->
                        given.put(kafkaName(key), new ClientSettings.Given(value, "-D " + key)));
        given.forEach((key, setting) -> terminal.secrets().note(key, setting.value()));
        return new ClientSettings(given, terminal::warn);
    }

    /** The spelling of scripts works here too. */
    private static String kafkaName(String key) {
        return key.equals(Settings.KAFKA.key())
                ? BROKERS
                : key.startsWith(SCRIPT_PREFIX) ? key.substring(SCRIPT_PREFIX.length()) : key;
    }

    private static Properties load(Path file) {
        try {
            String text = Files.readString(file);
            if (text.indexOf(0) >= 0) {
                throw new CharacterCodingException();
            }
            Properties properties = new Properties();
            properties.load(new StringReader(StringUtils.removeStart(text, ByteOrderMark.UTF_BOM)));
            return properties;
        } catch (CharacterCodingException e) {
            throw new ScriptException(file + ": this is not UTF-8 text. Save it as UTF-8.");
        } catch (IOException e) {
            throw new ScriptException(
                    file + ": cannot be read. Give --config a file that this user may read.");
        } catch (IllegalArgumentException e) {
            throw new ScriptException(
                    file
                            + ": a backslash and a 'u' start no character code here. Write each"
                            + " backslash twice.");
        }
    }
}
