package io.tidemark.ingest.table;

import java.util.function.UnaryOperator;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * A column as its database has it. Polling carries every value as text that the message reader
 * understands, so that no driver and no time zone of the JVM can alter it.
 *
 * @param sqlType as the database writes it
 * @param type the narrowest type that holds all its values; null if it cannot be captured
 * @param unbounded whether it is a number, or an array of numbers, with more digits than any type
 *     holds
 * @param select the expression that gives a value as text
 * @param bind the expression that turns such a text, as a parameter, into a value again
 * @param copyType the type of a column that keeps its values even if this one is widened
 */
public record SourceColumn(
        String name,
        String sqlType,
        @Nullable LogicalType type,
        boolean unbounded,
        UnaryOperator<String> select,
        String bind,
        String copyType) {
    public boolean is(LogicalTypeFamily family) {
        return type != null && type.is(family);
    }

    public boolean is(LogicalTypeRoot root) {
        return type != null && type.is(root);
    }

    public SourceColumn declaredAs(LogicalType declared) {
        return new SourceColumn(name, sqlType, declared, unbounded, select, bind, copyType);
    }

    public boolean isWholeNumber() {
        return is(LogicalTypeFamily.INTEGER_NUMERIC)
                || (type instanceof DecimalType decimal && decimal.getScale() == 0);
    }
}
