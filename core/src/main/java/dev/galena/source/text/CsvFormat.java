package dev.galena.source.text;

import dev.galena.model.TableDefinition;
import dev.galena.source.SourceFile;
import dev.galena.source.file.FileContext;
import dev.galena.source.file.FileLayout;
import dev.galena.source.file.FileMetadata;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Delimited text files. */
public final class CsvFormat extends TextFormat {
    @Override
    public TableDefinition.Format id() {
        return TableDefinition.Format.CSV;
    }

    @Override
    public Set<String> extensions() {
        return Set.of("csv", "tsv", "txt");
    }

    @Override
    public Inspector inspector(FileContext context, TableDefinition.FileSet definition, Path copyFolder) {
        NormalizedCsvCopies copies = new NormalizedCsvCopies(copyFolder, definition.csv(), context.contents());
        return new TextInspector(context, definition, copyFolder) {
            @Override
            Map<SourceFile, FileMetadata> inspectLocal(List<SourceFile> files) {
                return CsvInspector.inspect(context.engine(), files, definition, copies);
            }

            @Override
            public SourceFile scannable(SourceFile file, FileLayout layout) {
                return copies.readable(file, layout.dialect());
            }
        };
    }

    @Override
    public String scan(FileLayout layout, String arguments) {
        return "read_csv(" + arguments + ", "
                + textColumns(IntStream.range(0, layout.columns().size()).mapToObj(FileLayout::alias)) + ")";
    }
}
