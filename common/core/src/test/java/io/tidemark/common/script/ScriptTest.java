package io.tidemark.common.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest {
    private final Secrets secrets = new Secrets();

    private List<String> statements(String text, Map<String, String> definitions) {
        Variables variables =
                new Variables(definitions, Map.of("FROM_ENV", "env", "BOTH", "env"), secrets);
        return Script.parse("a.sql", text, variables, secrets).statements().stream()
                .map(statement -> Token.sql(statement.tokens()))
                .toList();
    }

    @Test
    void semicolonsAndCommentSignsInsideQuotesAreText() {
        assertThat(
                        statements(
                                "SELECT 'a;--b', `c;/*d` -- e;'\n/* ; */ FROM t;; SELECT 'it''s'",
                                Map.of()))
                .containsExactly("SELECT 'a;--b', `c;/*d` FROM t", "SELECT 'it''s'");
    }

    @Test
    void aValueCannotBreakOutOfItsLiteralOrName() {
        assertThat(statements("SELECT '${V}', `${V}`", Map.of("V", "x'; DROP `t`; --${W}")))
                .containsExactly("SELECT 'x''; DROP `t`; --${W}', `x'; DROP ``t``; --${W}`");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1; DROP TABLE t", "a b", "'x'", "1--", ""})
    void anUnquotedVariableHoldsOnePlainValue(String value) {
        assertThatThrownBy(() -> statements("SELECT ${V}", Map.of("V", value)))
                .hasMessageStartingWith("a.sql:1:8: a variable outside quotes");
    }

    @Test
    void aNegativeValueCannotStartAComment() {
        assertThat(statements("SELECT 10-${V} AS a", Map.of("V", "-5")))
                .containsExactly("SELECT 10- -5 AS a");
    }

    @Test
    void definitionsWinOverTheEnvironmentWhichWinsOverDefaults() {
        assertThat(
                        statements(
                                "SELECT '${BOTH} ${FROM_ENV:-d} ${NONE:-d} $${X}' INTERVAL(${N})",
                                Map.of("BOTH", "flag", "N", "10m")))
                .containsExactly("SELECT 'flag env d ${X}' INTERVAL(10m)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void aMissingVariableIsPlacedWhateverEndsTheLines(String end) {
        assertThatThrownBy(
                        () ->
                                statements(
                                        "\uFEFF-- ${IN_COMMENT}" + end + "SELECT '北京 ${NONE}'",
                                        Map.of()))
                .hasMessageStartingWith("a.sql:2:12: variable NONE is not set");
    }

    @Test
    void hintsAreKeptAndStatementSetsAreOpened() {
        assertThat(
                        statements(
                                "EXECUTE STATEMENT SET BEGIN INSERT INTO a SELECT * FROM t /*+"
                                        + " OPTIONS('k'='${V}') */; INSERT INTO b SELECT 1; END;",
                                Map.of("V", "v")))
                .containsExactly(
                        "INSERT INTO a SELECT * FROM t /*+ OPTIONS('k'='v') */",
                        "INSERT INTO b SELECT 1");
    }

    @Test
    void secretsAreKnownByVariableByOptionAndInsideUrls() {
        statements(
                "CREATE TABLE t WITH ('a' = '${DB_PASSWORD}', 'password' = 'two', 'url' ="
                        + " 'jdbc:x://h/d?password=three&ssl=1', 'user' = 'four')",
                Map.of("DB_PASSWORD", "o.n'e"));

        assertThat(secrets.hideIn("o.n'e two three four network"))
                .isEqualTo("****** ****** ****** four network");
    }

    @Test
    void aVariableComesFromTheFolderOfSecretsIfNothingElseGivesIt(@TempDir Path folder)
            throws IOException {
        Files.writeString(folder.resolve("LOGIN"), "\uFEFF pass word\r\n");
        Files.writeString(folder.resolve("GIVEN"), "file");
        Secrets noted = new Secrets();
        Variables variables =
                Variables.here(
                        Map.of("GIVEN", "definition"),
                        Map.of(Variables.SECRETS_PATH, folder.toString()),
                        noted);

        assertThat(
                        Script.parse(
                                        "a.sql",
                                        "'${LOGIN}' '${GIVEN}' '${ABSENT:-default}'",
                                        variables,
                                        noted)
                                .statements()
                                .get(0)
                                .tokens())
                .extracting(Token::value)
                .containsExactly(" pass word", "definition", "default");
        assertThat(noted.hideIn("with: pass word")).isEqualTo("with:******");
    }
}
