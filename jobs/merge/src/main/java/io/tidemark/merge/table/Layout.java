package io.tidemark.merge.table;

import io.tidemark.common.postgres.TableLayout;
import io.tidemark.common.postgres.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A table that exists. */
public record Layout(
        TableName name, List<Column> columns, List<Set<String>> uniqueKeys, String comment) {
    /** The comment of a target that we have created, and so may add columns to. */
    public static final String CREATED = "created by tidemark";

    /** The column that a script's name means. */
    public Optional<Column> find(String declared) {
        List<String> names = columns.stream().map(Column::name).toList();
        return TableLayout.match(declared, names).map(name -> columns.get(names.indexOf(name)));
    }
}
