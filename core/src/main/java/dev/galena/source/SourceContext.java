package dev.galena.source;

import dev.galena.cluster.ClusterAccess;
import dev.galena.engine.Engine;
import dev.galena.model.Model;
import dev.galena.source.file.ContentHasher;
import dev.galena.source.text.GrowingFileCopies;
import java.nio.file.Path;
import java.util.Optional;

/** What all the tables of a model share. */
public record SourceContext(
        Model model,
        Engine engine,
        MetadataStore metadataStore,
        Path scratch,
        GrowingFileCopies lineCopies,
        ContentHasher contents,
        Optional<ClusterAccess> remote) {}
