package dev.galena.source;

import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads one kind of table, such as files or Hive tables. The rest of Galena reaches tables only through this interface.
 *
 * <p>To add a kind, give it a {@link TableDefinition.Origin}, and read its keys in
 * {@code model.yaml.TableDefinitionReader}. Then implement this interface in a package of its own, and name the class in
 * {@code META-INF/services/dev.galena.source.Connector}. Every process creates every connector, so the class must be
 * stateless and cheap to load. Heavy libraries belong behind {@link #open}.
 *
 * <p>A <em>location</em> names a part of a table that can change or be lost by itself, such as a file. The catalog
 * stores the locations that each period was built from.
 */
public interface Connector {
    /** Whether this connector reads a table. The other methods are only called for such tables. */
    boolean supports(TableDefinition table);

    /** Starts to read the tables of one model. It is called only if the model has such a table, and must not do I/O. */
    Session open(SourceContext context);

    /** Tells whether a location would belong to a table. The location need not exist any more. */
    Predicate<String> locations(Model model, TableDefinition table);

    /**
     * Whether two tables may hold the same rows, judged from their definitions.
     *
     * @param other a table of any kind that has no members
     */
    boolean overlaps(Model model, TableDefinition table, TableDefinition other);

    /**
     * Whether writing to a local folder could change a table: the table lies in it, or would include a new file there.
     *
     * @param folder a real path
     * @param file the new file, relative to the folder
     */
    default boolean overlapsFolder(Model model, TableDefinition table, Path folder, Path file) {
        return false;
    }

    /** The factors by which a table may multiply the digest of a location's rows. See {@link FileContribution#salted}. */
    default List<Long> digestFactors(Model model, TableDefinition table) {
        return List.of(1L);
    }

    /**
     * The name of a table's connection, if it is read from a copy that {@link Session#refreshCopies} keeps. The copies of one connection share a {@link CopyFolder}.
     */
    default Optional<String> copiedFrom(TableDefinition table) {
        return Optional.empty();
    }

    /** A connector's state for one model. Thread-safe. */
    interface Session {
        /** Called once for each table. It must not do I/O. */
        Lister lister(TableDefinition table);

        /**
         * Brings the copies of some tables of one connection up to date, in one step. If it fails, the earlier
         * copies remain. The caller holds the folder's lock.
         *
         * @param progress is told what is read next
         * @return the names of the tables whose copies have changed
         */
        default List<String> refreshCopies(List<TableDefinition> tables, Consumer<String> progress) {
            return List.of();
        }

        /**
         * Keeps the temporary copies behind some files until the hold is closed.
         *
         * @param files gives the files that a listing has so far, of all connectors
         */
        default SourceSnapshot.Hold hold(Supplier<Stream<SourceFile>> files) {
            return () -> {};
        }
    }

    /** Lists one table again and again. Only one thread calls it at a time. */
    interface Lister {
        /**
         * The table's rows as they are now. If nothing has changed, the result must equal the last one, because plans
         * and statuses are cached until it differs. Returning the same object does that. After {@code SOURCE_CHANGING},
         * the method is called again a few times.
         *
         * @param members the tables of {@link TableDefinition.Origin#members}, from the same listing
         */
        TableRows list(List<ListedTable> members);

        /** The same, for a lister whose tables must agree within a listing. All of them are given the same token. */
        default TableRows list(List<ListedTable> members, Object listing) {
            return list(members);
        }
    }
}
