package io.tidemark.e2e.support;

import java.sql.SQLException;
import java.util.List;

/** What a source database holds of ours, by its own catalog. */
public final class Leftovers {
    private Leftovers() {}

    public static List<String> in(TestDatabase database) throws SQLException {
        return database.rows(
                database.pick(
                        """
                        SELECT name FROM (
                          SELECT relname name FROM pg_class WHERE relkind = 'r'
                          UNION ALL SELECT tgname FROM pg_trigger
                          UNION ALL SELECT proname FROM pg_proc
                          UNION ALL SELECT pubname FROM pg_publication
                          UNION ALL SELECT slot_name FROM pg_replication_slots WHERE database = current_database()
                        ) everything WHERE name LIKE 'tidemark%'
                        """,
                        """
                        SELECT name FROM (
                          SELECT table_name name FROM information_schema.tables WHERE table_schema = database()
                          UNION ALL SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = database()
                          UNION ALL SELECT routine_name FROM information_schema.routines WHERE routine_schema = database()
                        ) everything WHERE name LIKE 'tidemark%'
                        """));
    }
}
