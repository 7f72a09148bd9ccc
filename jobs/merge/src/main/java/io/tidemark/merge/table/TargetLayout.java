package io.tidemark.merge.table;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A table that exists. */
public record TargetLayout(
        TableName name, List<TargetColumn> columns, List<Set<String>> uniqueKeys, String comment) {
    /** The comment of a target that we have created, and so may add columns to. */
    public static final String CREATED = "created by tidemark";

    /** How the comment of a mirror's table starts. No other job alters that. */
    public static final String COPIED = "copied by tidemark";

    public boolean isOurs() {
        return isOurs(comment);
    }

    public static boolean isOurs(String comment) {
        return comment.equals(CREATED) || comment.startsWith(COPIED);
    }

    /** Stands for the tables of a mirror. */
    public static TargetLayout none(TableName mirror) {
        return new TargetLayout(mirror, List.of(), List.of(), "");
    }

    /** The column that a script's name means. */
    public Optional<TargetColumn> find(String declared) {
        List<String> names = columns.stream().map(TargetColumn::name).toList();
        return Sql.findColumn(declared, names).map(name -> columns.get(names.indexOf(name)));
    }
}
