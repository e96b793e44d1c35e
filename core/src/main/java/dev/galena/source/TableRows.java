package dev.galena.source;

import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableSchema;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.TimeSpec;
import dev.galena.source.file.FileRows;
import dev.galena.source.file.ReaderRevisionCheck;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** A table's rows before its computed columns. Scans return {@link #columns}, in order. Thread-safe. */
public interface TableRows {
    List<TableSchema.Column> columns();

    String version();

    /** The sets of files behind it. */
    List<FileRows> parts();

    SqlWithFiles scan();

    Selection select(TimeSpec time, PeriodSet periods, TableSplit tableSplit);

    List<FileContribution> contributions(TimeSpec time);

    /** The locations of the files with rows in a period that an earlier build of it would have read wrongly. */
    Set<String> misread(ReaderRevisionCheck.Build build);

    /** The files that hold some periods, and how to read those periods. */
    record Selection(List<SourceFile> files, Supplier<SqlWithFiles> scan) {}
}
