package io.tidemark.common.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.script.Secrets;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailureTest {
    private static String shown(String password, Throwable failure) {
        Secrets secrets = new Secrets();
        secrets.note("password", password);
        return Failure.logged(failure, secrets).message();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "unused",
                "Drop",
                "one",
                "slots",
                "server",
                "password",
                "10",
                "3",
                "an unused"
            })
    void ourOwnWordsAreNeverMasked(String password) {
        String message =
                "job.sql:3:10: all 10 of the server's slots are taken. Drop an unused one, or check"
                        + " 'password'.";

        assertThat(shown(password, new NonRecoverableException(message))).isEqualTo(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'%s' is no method",
                "cannot reach //me:%s@host",
                "?password=%s&ssl=true",
                "password = %s here",
                "bad \"%s\".",
                "bad `%s`"
            })
    void aPasswordThatOurMessageQuotesIsMasked(String message) {
        assertThat(shown("unused", new NonRecoverableException(message.formatted("unused"))))
                .isEqualTo(message.formatted("******"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hunter2", "s3cret-word", "correcthorsebatterystaple", "mIxEd"})
    void aPasswordThatIsNoWordIsMaskedAnywhere(String password) {
        assertThat(
                        shown(
                                password,
                                new NonRecoverableException(
                                        "the server said: no " + password + " here")))
                .isEqualTo("the server said: no ****** here");
    }

    @ParameterizedTest
    @ValueSource(strings = {"unused", "password"})
    void anothersMessageIsMaskedAnywhere(String password) {
        assertThat(shown(password, new SQLException("no " + password + " here")))
                .isEqualTo("no ****** here");
    }
}
