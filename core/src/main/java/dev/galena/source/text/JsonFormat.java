package dev.galena.source.text;

import dev.galena.model.TableDefinition;
import dev.galena.model.TableSchema;
import dev.galena.source.SourceFile;
import dev.galena.source.file.DataFile;
import dev.galena.source.file.FileContext;
import dev.galena.source.file.FileLayout;
import dev.galena.source.file.FileMetadata;
import dev.galena.sql.Sql;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** JSON files that hold one object for each row, in an array or one after another. */
public final class JsonFormat extends TextFormat {
    @Override
    public TableDefinition.Format id() {
        return TableDefinition.Format.JSON;
    }

    @Override
    public Set<String> extensions() {
        return Set.of("json", "jsonl", "ndjson");
    }

    @Override
    public Inspector inspector(FileContext context, TableDefinition.FileSet definition, Path copyFolder) {
        return new TextInspector(context, definition, copyFolder) {
            @Override
            Map<SourceFile, FileMetadata> inspectLocal(List<SourceFile> files) {
                return JsonInspector.inspect(context.engine(), files, definition.csv());
            }
        };
    }

    @Override
    public String scan(FileLayout layout, String arguments) {
        return "read_json(" + arguments + ", "
                + textColumns(layout.columns().stream().map(column -> Sql.name(column.name()))) + ")";
    }

    @Override
    public void validate(DataFile file, List<TableSchema.Column> columns) {
        JsonDecimalCheck.requireExact(file, columns);
    }
}
