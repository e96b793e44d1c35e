package dev.galena.source.file;

import dev.galena.source.SourceFile;
import dev.galena.sql.Digests;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A listed and inspected file.
 *
 * @param folders the names of its {@code key=value} folders, as they are on disk
 * @param folderTypes the type that each of their values suggests, by folded key; none for NULL
 * @param content a digest of its bytes and of the settings that they were inspected with
 * @param identity a digest of its rows: the content and the partition values
 * @param unreadable present if statements that need its rows must fail
 */
public record DataFile(
        SourceFile source,
        List<String> folders,
        Map<String, SqlType> folderTypes,
        FileLayout layout,
        long rows,
        String content,
        String identity,
        Optional<UnreadableFile> unreadable) {
    public static DataFile of(SourceFile source, List<String> folders, String content, FileMetadata metadata) {
        Map<String, SqlType> types = new HashMap<>();
        source.partition()
                .forEach((key, value) -> value.ifPresent(text -> types.put(key, PartitionColumns.typeOf(text))));
        return new DataFile(
                source,
                folders,
                types,
                metadata.layout(),
                metadata.rows(),
                content,
                content + "-" + Digests.name(partitionTexts(source)),
                Optional.empty());
    }

    static List<String> partitionTexts(SourceFile source) {
        List<String> texts = new ArrayList<>();
        source.partition()
                .forEach((key, value) ->
                        texts.addAll(List.of(key, value.map(Sql::text).orElse("NULL"))));
        return texts;
    }

    public static List<SourceFile> sources(Collection<DataFile> files) {
        return files.stream().map(DataFile::source).toList();
    }

    public DataFile with(FileLayout other) {
        return new DataFile(source, folders, folderTypes, other, rows, content, identity, unreadable);
    }

    DataFile with(UnreadableFile why) {
        return new DataFile(source, folders, folderTypes, layout, rows, content, identity, Optional.of(why));
    }

    public String location() {
        return source.location();
    }

    boolean hasFolder(String column) {
        return source.partition().containsKey(Sql.fold(column));
    }

    public Optional<String> value(String column) {
        return source.partition().getOrDefault(Sql.fold(column), Optional.empty());
    }
}
