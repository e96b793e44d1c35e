package dev.galena.source.file;

import dev.galena.cluster.ClusterAccess;
import dev.galena.engine.Engine;
import dev.galena.model.Model;
import dev.galena.source.MetadataStore;
import dev.galena.source.SourceContext;
import java.util.Optional;

/** What the file tables of one model share. */
public record FileContext(SourceContext source, GrowingFileCopies growingCopies, ContentHasher contents) {
    public static FileContext of(SourceContext source) {
        return new FileContext(
                source,
                new GrowingFileCopies(source.temporaryFolder()),
                new ContentHasher(
                        source.model().directory(),
                        source.clock(),
                        source.remote().map(ClusterAccess::cache)));
    }

    public Model model() {
        return source.model();
    }

    public Engine engine() {
        return source.engine();
    }

    public MetadataStore metadataStore() {
        return source.metadataStore();
    }

    public Optional<ClusterAccess> remote() {
        return source.remote();
    }
}
