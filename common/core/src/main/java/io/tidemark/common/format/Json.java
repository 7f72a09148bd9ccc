package io.tidemark.common.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.lang3.ArrayUtils;

/** Reads and writes JSON with Jackson, under the limits that docs/changelog.md gives. */
public final class Json {
    private static final int MAX_DEPTH = 200;

    /** A tree takes many times the memory of its text if that is made of tiny values. */
    private static final int MAX_TOKENS = 2_000_000;

    private static final StreamReadConstraints LIMITS =
            StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxTokenCount(MAX_TOKENS)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build();

    private static final JsonMapper MAPPER =
            JsonMapper.builder(JsonFactory.builder().streamReadConstraints(LIMITS).build())
                    .enable(
                            DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY,
                            DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
                            DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                    .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
                    .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
                    .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
                    .build();

    /** Takes only plain UTF-8, since its callers pass the bytes on as they are. */
    private static final JsonFactory TOKENS =
            MAPPER.getFactory().rebuild().disable(JsonFactory.Feature.CHARSET_DETECTION).build();

    /** Something that writes JSON. */
    public interface Content {
        void writeTo(JsonGenerator json) throws IOException;
    }

    private Json() {}

    /** Takes UTF-8, with or without a byte-order mark. Blank text gives a missing node. */
    public static JsonNode parse(byte[] text) throws MalformedException {
        checkEncoding(text);
        try {
            // Jackson skips a byte-order mark only if something follows it.
            return Arrays.equals(text, ByteOrderMark.UTF_8.getBytes())
                    ? MAPPER.missingNode()
                    : MAPPER.readTree(text);
        } catch (StreamConstraintsException e) {
            throw new MalformedException(
                    "past a limit: " + e.getOriginalMessage().replaceFirst(", from `.*`", ""));
        } catch (JsonProcessingException e) {
            String internals =
                    "(?s)\\s*(\\((start marker|for \\w+ starting|bound as)|for `ObjectNode`).*";
            throw new MalformedException(
                    "not JSON: " + e.getOriginalMessage().replaceFirst(internals, ""));
        } catch (IOException | NumberFormatException e) {
            throw new MalformedException("not JSON: " + e.getMessage());
        }
    }

    /** Jackson would take overlong forms and encoded surrogates for characters. */
    static void checkEncoding(byte[] text) throws MalformedException {
        int signs = 0;
        for (byte b : text) {
            signs |= b - 1; // Negative for a zero byte, and for one that is not ASCII.
        }
        if (signs >= 0) {
            return;
        } else if (ArrayUtils.contains(text, (byte) 0)) {
            throw new MalformedException(
                    "not UTF-8: it has zero bytes, as UTF-16, UTF-32 and binary data do. Save it as"
                            + " UTF-8");
        }
        ByteBuffer bytes = ByteBuffer.wrap(text);
        try {
            UTF_8.newDecoder().decode(bytes);
        } catch (CharacterCodingException e) {
            throw new MalformedException(
                    "not UTF-8 at byte " + (bytes.position() + 1) + ". Save it as UTF-8");
        }
    }

    /** A streaming parser, for callers that do not need a tree. */
    public static JsonParser tokens(byte[] text) throws IOException {
        return TOKENS.createParser(text);
    }

    static JsonGenerator generator(OutputStream out) throws IOException {
        return MAPPER.getFactory().createGenerator(out);
    }

    public static byte[] toBytes(Content content) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
        try (JsonGenerator json = generator(bytes)) {
            content.writeTo(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
