package dev.galena.source.file;

import dev.galena.engine.Session;
import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.source.Connector;
import dev.galena.source.LoggedLocation;
import dev.galena.source.SourceContext;
import dev.galena.source.SourceFile;
import dev.galena.source.SourceSnapshot;
import dev.galena.source.lake.LakePath;
import dev.galena.source.path.TablePath;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads the tables that have a {@code path}: a file, folder or glob, local or remote, with optional corrections. It hands
 * Iceberg and Delta Lake tables to their own reader.
 */
public final class FileConnector implements Connector {
    @Override
    public boolean supports(TableDefinition table) {
        return table.origin() instanceof TableDefinition.FileBased;
    }

    private static TableDefinition.FileBased origin(TableDefinition table) {
        return (TableDefinition.FileBased) table.origin();
    }

    @Override
    public Session open(SourceContext source) {
        FileContext context = FileContext.of(source);
        return new Session() {
            @Override
            public Lister lister(TableDefinition table) {
                return new PathLister(context, table.name(), origin(table));
            }

            @Override
            public SourceSnapshot.Hold hold(Supplier<Stream<SourceFile>> files) {
                return context.growingCopies().hold(files);
            }
        };
    }

    @Override
    public Predicate<String> locations(Model model, TableDefinition table) {
        TableDefinition.FileSet files = origin(table).files();
        String lakeTable = LakePath.tableOf(TablePath.of(model, files).root());
        Predicate<String> plain = FileLocations.includedIn(model, files);
        return location -> LoggedLocation.parse(location)
                .map(logged -> logged.position().table().equals(lakeTable))
                .orElseGet(() -> plain.test(location));
    }

    @Override
    public boolean overlaps(Model model, TableDefinition table, TableDefinition other) {
        return supports(other)
                && FileLocations.overlap(
                        model, origin(table).files(), origin(other).files());
    }

    @Override
    public boolean overlapsFolder(Model model, TableDefinition table, Path folder, Path file) {
        TableDefinition.FileBased origin = origin(table);
        return Stream.concat(
                        Stream.of(origin.files()),
                        origin.corrections().map(TableDefinition.Corrections::files).stream())
                .anyMatch(
                        files -> !files.isRemote() && FileLocations.overlapsFolder(model, files.path(), folder, file));
    }
}
