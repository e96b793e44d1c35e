package dev.galena.init;

import dev.galena.engine.Engine;
import dev.galena.model.CubeBinder;
import dev.galena.model.Model;
import dev.galena.model.yaml.ModelReader;
import dev.galena.source.InMemoryMetadataStore;
import dev.galena.source.MetadataStore;
import dev.galena.source.MissingCsvSetting;
import dev.galena.source.SourceContext;
import dev.galena.source.SourceSnapshot;
import dev.galena.source.Table;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads draft tables and models as a project would, but writes nothing to the project's folder. */
final class DraftReader implements AutoCloseable {
    /** The comment on {@code totals}, which is the only setting whose value can be guessed from a file. */
    static final String TOTALS_LEFT_OUT = "a row of totals is left out";

    /** These settings could break a table that does not need them, so they are added only where reading fails. */
    private static final Set<String> ONLY_WHERE_NEEDED = Set.of("encoding", "skip", "header");

    private final Path project;
    private final String preamble;
    private final Map<String, String> settings;
    private final Path scratch;
    private final Engine engine;
    private final MetadataStore metadataStore = new InMemoryMetadataStore();

    /** The preamble is the model's text above its tables. */
    DraftReader(Path project, String preamble, Map<String, String> settings) throws IOException {
        this.project = project;
        this.preamble = preamble;
        this.settings = settings;
        scratch = Files.createTempDirectory("galena-init");
        try {
            TableDraft blank = new TableDraft("t", "t", false);
            settings.forEach((key, value) -> blank.set(key, value, ""));
            Model model = read(text(blank));
            engine = new Engine(model.zone(), model.memory(), scratch.resolve("spill"));
        } catch (GalenaException fault) {
            LocalFiles.deleteTree(scratch);
            throw fault.code() == ErrorCode.INVALID_MODEL
                    ? new GalenaException(ErrorCode.INVALID_ARGUMENT, withoutPosition(fault), fault)
                    : fault;
        }
    }

    Engine engine() {
        return engine;
    }

    /** Opens a table. If its files need a setting that the user gave or that can be guessed, adds it to the draft. */
    Table open(TableDraft draft, boolean text) {
        settings.forEach((key, value) -> {
            if (text && !ONLY_WHERE_NEEDED.contains(key)) {
                draft.set(key, value, "");
            }
        });
        while (true) {
            try {
                return source(read(text(draft))).table(draft.name());
            } catch (GalenaException fault) {
                if (!(fault.getCause() instanceof MissingCsvSetting missing)) {
                    throw fault;
                }
                String key = missing.key();
                Optional<String> value = Optional.ofNullable(settings.get(key)).or(missing::likelyValue);
                if (draft.hasSetting(key) || value.isEmpty()) {
                    throw new GalenaException(
                            fault.code(),
                            fault.getMessage()
                                    + (key.equals("header")
                                            ? " `galena init` takes --csv header=true; a table without a header must be declared by hand."
                                            : " `galena init` takes such a setting as --csv " + key + "=VALUE."),
                            missing);
                }
                draft.set(key, value.get(), settings.containsKey(key) ? "" : TOTALS_LEFT_OUT);
            }
        }
    }

    /** Fails unless every table of the model can be read, and every cube binds. */
    void check(String text) {
        try {
            Model model = read(text);
            SourceSnapshot source = source(model);
            model.tables().forEach(table -> source.table(table.name()));
            model.cubes()
                    .forEach(cube -> CubeBinder.bind(
                            model,
                            cube,
                            engine.dialect(),
                            table -> source.table(table).schema()));
        } catch (GalenaException fault) {
            throw new GalenaException(
                    fault.code(),
                    "The model that was guessed does not hold, so none was written. " + withoutPosition(fault),
                    fault);
        }
    }

    private String withoutPosition(GalenaException fault) {
        return fault.getMessage()
                .replace(scratch.resolve(Model.FILE_NAME) + ":", "")
                .replaceFirst("^\\d+: ", "");
    }

    private String text(TableDraft draft) {
        YamlWriter yaml = new YamlWriter();
        draft.write(yaml, "");
        return preamble + "tables:\n" + yaml;
    }

    private Model read(String text) {
        try {
            return ModelReader.read(project, Files.writeString(scratch.resolve(Model.FILE_NAME), text));
        } catch (IOException fault) {
            throw new UncheckedIOException(fault);
        }
    }

    private SourceSnapshot source(Model model) {
        return SourceSnapshot.open(new SourceContext(
                model,
                engine,
                metadataStore,
                scratch.resolve("copies"),
                scratch.resolve("lines"),
                Optional.empty(),
                Clock.systemUTC()));
    }

    @Override
    public void close() throws IOException {
        engine.close();
        LocalFiles.deleteTree(scratch);
    }
}
