package io.tidemark.e2e.merge;

import io.tidemark.e2e.support.CurrentClickHouse;
import io.tidemark.e2e.support.EachProduct.OnlyClickHouse;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/** The current engine sorts by a column that may be NULL, which 18.16 does not. */
@Tag("long")
@ExtendWith(CurrentClickHouse.class)
class NullKeysOnCurrentClickHouseIT {
    @Nested
    class Commits extends NullKeyCommitsIT implements OnlyClickHouse {}

    @Nested
    class Copies extends ClickHouseCopyIT {}
}
