package dev.galena.source.text;

import dev.galena.model.TableDefinition;
import dev.galena.source.SourceFile;
import dev.galena.source.file.ColumnConversion;
import dev.galena.source.file.ContentHasher;
import dev.galena.source.file.DataFile;
import dev.galena.source.file.FileContext;
import dev.galena.source.file.FileFormat;
import dev.galena.source.file.FileLayout;
import dev.galena.source.file.FileMetadata;
import dev.galena.source.file.GrowingFileCopies;
import dev.galena.source.file.ReadSettings;
import dev.galena.source.file.RemoteFileInspector;
import dev.galena.sql.Digests;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What CSV and JSON share: every value is scanned as text, and files may be compressed or in another encoding. */
abstract class TextFormat implements FileFormat {
    @Override
    public final boolean holdsText() {
        return true;
    }

    @Override
    public final ColumnConversion convert(
            FileLayout layout, int position, SqlType target, TableDefinition.Csv settings, boolean validating) {
        return TextConversion.of(layout, position, target, settings, validating);
    }

    @Override
    public final String describeRow(DataFile file, long row) {
        return ErrorLineLocator.describeRow(file, row);
    }

    /** The option of DuckDB's readers that gives these columns, all as text. */
    static String textColumns(Stream<String> quotedNames) {
        return "columns = {" + Sql.list(quotedNames.toList(), name -> name + ": 'VARCHAR'") + "}";
    }

    /** Downloads and decodes text files, and leaves the rest of their inspection to a subclass. */
    abstract class TextInspector implements Inspector {
        private final FileContext context;
        private final TableDefinition.FileSet definition;
        private final Path copyFolder;
        private final String settings;

        TextInspector(FileContext context, TableDefinition.FileSet definition, Path copyFolder) {
            this.context = context;
            this.definition = definition;
            this.copyFolder = copyFolder;
            // Without a header, the declared columns name the fields.
            settings = ReadSettings.settings(definition.csv())
                    + (definition.csv().header().orElse(true)
                            ? ""
                            : definition.columns().keySet().toString());
        }

        /** Inspects files that are on this machine and in UTF-8. */
        abstract Map<SourceFile, FileMetadata> inspectLocal(List<SourceFile> files);

        @Override
        public final boolean isAppendable(Path path) {
            return !TextDecoder.isCompressed(path);
        }

        @Override
        public final String contentKey(SourceFile file) {
            return file.hash() + "-" + Digests.name(id().name(), TextDecoder.compression(file.local()), settings);
        }

        @Override
        public final SourceFile decode(SourceFile file, String contentKey) {
            Optional<Charset> encoding =
                    definition.csv().encoding().filter(charset -> !charset.equals(StandardCharsets.UTF_8));
            if (encoding.isEmpty()) {
                return file;
            }
            SourceFile copy = file.at(
                    GrowingFileCopies.folderFor(file.version(), copyFolder).resolve(contentKey));
            if (!Files.exists(copy.local())) {
                ContentHasher contents = context.contents();
                contents.withLocalCopies(
                        List.of(file.local()),
                        () -> TextDecoder.transcode(
                                file.local(), encoding.get(), copy, () -> contents.requireUnchanged(List.of(copy))));
            }
            return copy;
        }

        @Override
        public final Map<SourceFile, FileMetadata> inspect(List<SourceFile> files) {
            return definition.isRemote()
                    ? RemoteFileInspector.wholeFiles(context, files, this::inspectLocal)
                    : inspectLocal(files);
        }
    }
}
