package io.tidemark.common.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.codec.StoredFormat;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.format.Json;
import io.tidemark.common.format.MalformedException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A script as {@code tidemark submit} sends it to a cluster: as written, with no variable filled
 * in. The running job carries it, so that a failed upgrade can start it again.
 *
 * @param file the script's name, for messages
 * @param name the {@code tidemark.name} that the sender found in it
 * @param jar the name of the uploaded jar that runs it
 */
public record Submission(
        String file, String text, Map<String, String> definitions, String name, String jar) {
    /**
     * The job jars' option for a submission, which an upgrade follows with the one that it
     * replaces. Only {@code tidemark} passes it.
     */
    public static final String OPTION = "--submission";

    /** Follows a submission, ahead of those of the other scripts of the same command. */
    public static final String SIBLINGS = "--with";

    private static final StoredFormat FORMAT = new StoredFormat("submission", 1);

    public Submission withJar(String other) {
        return new Submission(file, text, definitions, name, other);
    }

    public String toJson() {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.put("version", FORMAT.version()).put("file", file).put("name", name).put("jar", jar);
        definitions.forEach(json.putObject("definitions")::put);
        return json.put("text", text).toString();
    }

    public static Submission fromJson(String text) {
        JsonNode json;
        try {
            json = Json.parse(text.getBytes(UTF_8));
        } catch (MalformedException e) {
            throw new ScriptException(
                    OPTION + " is for 'tidemark submit'. Name a script file instead.");
        }
        FORMAT.check(json.path("version").asLong());
        Map<String, String> definitions = new LinkedHashMap<>();
        json.path("definitions")
                .properties()
                .forEach(entry -> definitions.put(entry.getKey(), entry.getValue().asText()));
        return new Submission(
                json.path("file").asText(),
                json.path("text").asText(),
                definitions,
                json.path("name").asText(),
                json.path("jar").asText());
    }
}
