package dev.galena.source.parquet;

import dev.galena.model.TableDefinition;
import dev.galena.source.SourceFile;
import dev.galena.source.file.DirectoryWalker;
import dev.galena.source.file.FileContext;
import dev.galena.source.file.FileFormat;
import dev.galena.source.file.FileLayout;
import dev.galena.source.file.FileMetadata;
import dev.galena.storage.RemoteVersions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Parquet files. Their footers give their columns and row counts, so inspection reads no rows. */
public final class ParquetFormat implements FileFormat {
    private static final long LARGE_BYTES = 32 << 20;

    @Override
    public TableDefinition.Format id() {
        return TableDefinition.Format.PARQUET;
    }

    @Override
    public Set<String> extensions() {
        return Set.of("parquet", "parq", "pq");
    }

    @Override
    public boolean holdsText() {
        return false;
    }

    @Override
    public Inspector inspector(FileContext context, TableDefinition.FileSet definition, Path copyFolder) {
        if (definition.isRemote()) {
            return files -> RemoteFooterInspector.inspect(
                    context,
                    files,
                    file -> RemoteVersions.file(file.location(), file.bytes(), file.version()),
                    (file, fault) -> {
                        throw fault;
                    });
        }
        return new Inspector() {
            /** Otherwise a large file would be hashed again by each listing while it is being written. */
            @Override
            public void checkBeforeHashing(DirectoryWalker.ListedFile file) {
                if (file.attributes().bytes() > LARGE_BYTES) {
                    ParquetInspector.requireFooter(file.location(), file.path());
                }
            }

            @Override
            public Map<SourceFile, FileMetadata> inspect(List<SourceFile> files) {
                return ParquetInspector.inspect(
                        context.engine(), context.model().zone(), files);
            }
        };
    }

    @Override
    public String scan(FileLayout layout, String arguments) {
        // Statistics leave NaN out, so a filter would otherwise skip the row groups that hold it.
        return "read_parquet(" + arguments + ", can_have_nan = true)";
    }

    @Override
    public String adviceOnDamage() {
        return ParquetInspector.ADVICE_ON_DAMAGE;
    }
}
