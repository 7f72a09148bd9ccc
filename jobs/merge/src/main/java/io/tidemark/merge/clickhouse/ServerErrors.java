package io.tidemark.merge.clickhouse;

import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** ClickHouse's errors, which come as text with a code. */
final class ServerErrors {
    static final int SESSION_NOT_FOUND = 372;
    static final int SESSION_IS_LOCKED = 373;

    private static final int VIOLATED_CONSTRAINT = 469;
    private static final int ACCESS_DENIED = 497;
    private static final Set<Integer> BAD_LOGIN = Set.of(192, 193, 194, 195, 516);

    /** Read-only mode, and on an old server no access to a database. */
    private static final Set<Integer> DENIED = Set.of(164, 291);

    private static final Pattern ERROR =
            Pattern.compile(
                    "(?s).*?Code: (\\d{1,9})[.,] (?:e\\.displayText\\(\\) = )?(?:DB::\\w+:"
                            + " )?(.*?)(?:, e\\.what.*| \\(version .*)?");

    private ServerErrors() {}

    static Optional<SQLException> find(String text) {
        Matcher error = ERROR.matcher(text.strip());
        if (!error.matches()) {
            return Optional.empty();
        }
        int code = Integer.parseInt(error.group(1));
        return Optional.of(
                new SQLException(
                        error.group(2), BAD_LOGIN.contains(code) ? "28000" : "HY000", code));
    }

    /** Stops the job for good, if a restart would only meet the same error. */
    static void refuseIfLasting(SQLException error, MergeTarget target) {
        if (error.getErrorCode() == ACCESS_DENIED) {
            throw target.refusal(
                    "the user may not do all that table %1$s needs: %2$s. Run GRANT SELECT, INSERT,"
                        + " ALTER, TRUNCATE, CREATE TABLE, CREATE VIEW, DROP TABLE, DROP VIEW ON"
                        + " %3$s.* TO %4$s; GRANT SELECT ON system.mutations TO %4$s;",
                    target.table(),
                    error.getMessage(),
                    ClickHouseSession.quoted(target.databaseName()),
                    ClickHouseSession.quoted(HttpClient.userOf(target)));
        } else if (error.getErrorCode() == VIOLATED_CONSTRAINT) {
            throw target.refusal(
                    "a row for table %s breaks a constraint, and ClickHouse then takes no row of"
                        + " the commit: %s. Lift it with ALTER TABLE ... DROP CONSTRAINT, and start"
                        + " the job again. To keep such rows out, filter them in the script.",
                    target.table(), error.getMessage());
        }
    }

    static boolean isDenial(SQLException failure) {
        return DENIED.contains(failure.getErrorCode());
    }
}
