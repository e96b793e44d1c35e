package dev.galena.lake.s3;

import static dev.galena.lake.s3.TestClients.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.sql.ErrorCode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.alias.CredentialProvider;
import org.apache.hadoop.security.alias.CredentialProviderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

class HadoopSettingsTest {
    private final Map<String, String> environment = new HashMap<>();
    private final Map<String, String> conf = new HashMap<>();

    @TempDir
    Path folder;

    private void write(String file, String text) throws IOException {
        Files.createDirectories(folder.resolve(file).getParent());
        Files.writeString(folder.resolve(file), text);
        environment.put("HADOOP_CONF_DIR", folder.resolve("hadoop").toString());
        environment.put("SPARK_HOME", folder.resolve("spark").toString());
    }

    private void site(String file, String... settings) throws IOException {
        write(
                file,
                Stream.of(settings)
                        .map(setting -> "<property><name>%s</name><value>%s</value></property>"
                                .formatted((Object[]) setting.split("=", 2)))
                        .collect(Collectors.joining("", "<configuration>", "</configuration>")));
    }

    private Optional<BucketSettings> find(String bucket) {
        return HadoopSettings.read(environment, conf).forBucket("s3", bucket);
    }

    private BucketSettings bucket(String name) {
        return find(name).orElseThrow();
    }

    @Test
    void takesEachPlaceOverTheOnesBefore() throws IOException {
        assertThat(bucket("b").endpoint()).isEmpty();
        site("hadoop/core-site.xml", "fs.s3a.endpoint=${host}:1", "host=hadoop");
        assertThat(bucket("b").endpoint()).contains(URI.create("https://hadoop:1"));
        site("spark/conf/core-site.xml", "fs.s3a.endpoint=spark", "fs.s3a.connection.ssl.enabled=false");
        assertThat(bucket("b").endpoint()).contains(URI.create("http://spark"));
        environment.put("AWS_ENDPOINT_URL", "http://environment");
        assertThat(bucket("b").endpoint()).contains(URI.create("http://environment"));
        site("spark/conf/hive-site.xml", "fs.s3a.endpoint=hive");
        assertThat(bucket("b").endpoint()).contains(URI.create("http://hive"));
        write("spark/conf/spark-defaults.conf", "# A comment\nspark.hadoop.fs.s3a.endpoint   defaults \n");
        assertThat(bucket("b").endpoint()).contains(URI.create("http://defaults"));
        conf.put("spark.hadoop.fs.s3a.endpoint", "model");
        conf.put("spark.hadoop.fs.s3a.bucket.own.endpoint", "s3.eu-west-1.amazonaws.com");
        assertThat(bucket("b").endpoint()).contains(URI.create("http://model"));
        assertThat(bucket("b").region()).isEmpty();
        assertThat(bucket("own").region()).contains("eu-west-1");
    }

    @Test
    void findsKeysInSettingsTheEnvironmentAndCredentialProviders() throws IOException {
        assertThat(bucket("b").keys()).isEmpty();
        site(
                "hadoop/core-site.xml",
                "fs.s3a.access.key=a",
                "fs.s3a.secret.key=s",
                "fs.s3a.bucket.own.access.key=oa",
                "fs.s3a.bucket.own.secret.key=os");
        assertThat(bucket("b").keys()).contains(AwsBasicCredentials.create("a", "s"));
        environment.putAll(Map.of("AWS_ACCESS_KEY_ID", "ea", "AWS_SECRET_ACCESS_KEY", "es", "AWS_SESSION_TOKEN", "et"));
        assertThat(bucket("b").keys()).contains(AwsSessionCredentials.create("ea", "es", "et"));
        assertThat(bucket("own").keys()).contains(AwsBasicCredentials.create("oa", "os"));

        keyStore(
                Map.of("fs.s3a.bucket.own.secret.key", "stored", "fs.s3a.bucket.coded.encryption.algorithm", "AES256"));
        assertThat(bucket("own").keys()).contains(AwsBasicCredentials.create("oa", "stored"));
        assertThat(find("coded")).isEmpty();
    }

    private void keyStore(Map<String, String> secrets) throws IOException {
        String uri = "jceks://file" + folder.resolve("keys.jceks");
        Configuration hadoop = new Configuration();
        hadoop.set(CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH, uri);
        CredentialProvider store =
                CredentialProviderFactory.getProviders(hadoop).get(0);
        for (Map.Entry<String, String> secret : secrets.entrySet()) {
            store.createCredentialEntry(secret.getKey(), secret.getValue().toCharArray());
        }
        store.flush();
        conf.put("spark.hadoop.fs.s3a.security.credential.provider.path", uri);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "fs.s3a.encryption.algorithm=SSE-KMS",
                "fs.s3a.bucket.b.server-side-encryption-algorithm=AES256",
                "fs.s3a.assumed.role.arn=arn:aws:iam::1:role/r",
                "fs.s3a.aws.credentials.provider=com.example.Provider",
                "fs.s3a.acl.default=BucketOwnerFullControl",
                "fs.s3a.proxy.host=proxy",
                "fs.s3a.yet.to.be.invented=true",
                "fs.s3.impl=com.amazon.ws.emr.hadoop.fs.EmrFileSystem",
                "hadoop.security.credential.provider.path=jceks://hdfs/keys.jceks"
            })
    void leavesToHadoopWhatOnlyItUnderstands(String setting) throws IOException {
        site("hadoop/core-site.xml", setting);
        assertThat(find("b")).isEmpty();
    }

    @Test
    void keepsTheSdkDespiteTuningAndOtherBucketsSettings() throws IOException {
        site(
                "hadoop/core-site.xml",
                "fs.s3a.connection.maximum=9",
                "fs.s3a.fast.upload=true",
                "fs.s3a.encryption.algorithm=",
                "fs.s3a.bucket.other.encryption.algorithm=AES256",
                "fs.s3a.multipart.size=8M");
        write("spark/conf/spark-env.sh", "# export HADOOP_CONF_DIR=/etc/hadoop\nexport SPARK_LOCAL_IP=127.0.0.1\n");
        assertThat(bucket("b").partBytes()).isEqualTo(8 << 20);

        write("spark/conf/spark-env.sh", "export HADOOP_CONF_DIR=/etc/hadoop\n");
        assertThat(find("b")).isEmpty();
    }

    @Test
    void namesWhatItCannotRead() throws IOException {
        conf.put("spark.hadoop.fs.s3a.endpoint", "http://user:galena-test-secret@host");
        assertFails(ErrorCode.CLUSTER, () -> bucket("b").endpoint(), "must be a URL");
        write("hadoop/core-site.xml", "<configuration><property>");
        assertFails(ErrorCode.CLUSTER, () -> find("b"), "Cannot read " + folder.resolve("hadoop/core-site.xml"));
    }
}
