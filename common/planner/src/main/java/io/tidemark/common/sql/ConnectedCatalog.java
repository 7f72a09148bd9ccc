package io.tidemark.common.sql;

import io.tidemark.common.error.Position;
import io.tidemark.common.error.ScriptException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;

/**
 * A script's default catalog. Beside what the script declares, it has the tables of its connected
 * databases, which are looked up when a statement first names them.
 */
public final class ConnectedCatalog extends GenericInMemoryCatalog {

    /** The connected databases. Any other has no such tables. */
    public interface Databases {
        Databases NONE = new Databases() {};

        default Optional<CatalogTable> find(ObjectPath table) {
            return Optional.empty();
        }

        default List<String> list(String database) {
            return List.of();
        }

        /** The options of a declared table, with those of its database as defaults. */
        default Map<String, String> optionsOf(ObjectPath table, Map<String, String> declared) {
            return declared;
        }

        /** The error for a table that {@link #find} has not found. */
        default Optional<ScriptException> explainMissing(String table, Position position) {
            return Optional.empty();
        }
    }

    private Databases databases = Databases.NONE;
    private boolean declaredOnly;

    ConnectedCatalog(String name, String defaultDatabase) {
        super(name, defaultDatabase);
    }

    void connect(Databases connected) {
        databases = connected;
    }

    Databases databases() {
        return databases;
    }

    /** Runs an action for which only the script's own tables exist. */
    <T> T amongDeclared(Supplier<T> action) {
        boolean before = declaredOnly;
        declaredOnly = true;
        try {
            return action.get();
        } finally {
            declaredOnly = before;
        }
    }

    @Override
    public boolean tableExists(ObjectPath table) {
        return super.tableExists(table) || (!declaredOnly && databases.find(table).isPresent());
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath table) throws TableNotExistException {
        return super.tableExists(table) || !tableExists(table)
                ? super.getTable(table)
                : databases.find(table).orElseThrow();
    }

    @Override
    public List<String> listTables(String database) throws DatabaseNotExistException {
        return Stream.concat(super.listTables(database).stream(), databases.list(database).stream())
                .distinct()
                .toList();
    }

    /** A declared table hides the connected one of its name. */
    @Override
    public void createTable(ObjectPath path, CatalogBaseTable table, boolean ifNotExists)
            throws TableAlreadyExistException, DatabaseNotExistException {
        CatalogBaseTable completed =
                table instanceof CatalogTable stored
                        ? stored.copy(databases.optionsOf(path, stored.getOptions()))
                        : table;
        declaredOnly = true;
        try {
            super.createTable(path, completed, ifNotExists);
        } finally {
            declaredOnly = false;
        }
    }
}
