package dev.galena.lake.s3;

import dev.galena.plugin.Plugins;
import dev.galena.storage.S3Provider;
import java.util.Map;

/** The service that {@code core} loads when a project first uses S3. */
public final class SdkS3Provider implements S3Provider {
    @Override
    public Clients open(Map<String, String> sparkConf) {
        return Plugins.call(() -> new S3Clients(HadoopSettings.read(System.getenv(), sparkConf)));
    }
}
