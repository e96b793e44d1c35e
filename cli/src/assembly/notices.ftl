<#-- The template of THIRD-PARTY-NOTICES.txt. The plugin gives dependencyMap: each library's POM with its licences. -->
Third-party notices
===================

Galena's archive holds the ${dependencyMap?size} libraries that are listed below, in the folders lib and plugins. This file is not Galena's own licence.

The jars are as their makers published them, so the LICENSE and NOTICE files that a library ships are inside its jar,
mostly under META-INF. To list them:

    unzip -l lib/NAME.jar | grep -iE 'licen[cs]e|notice'

Some jars have no such file. The list gives each licence's address where the library names one.

Spark and Hive are not in the archive. They come from SPARK_HOME, or spark/gather fetches them on first use.


Code that these libraries bundle
--------------------------------

duckdb_jdbc
    The files lib/libduckdb_java.so_* are DuckDB itself, with its core_functions, icu, json and parquet extensions.
    They are taken unchanged from the driver's full jar; its "nolib" jar has the Java classes. They have other
    libraries compiled in, among them Brotli, fmt, LZ4, Mbed TLS, miniz, RE2, Snappy, utf8proc, yyjson and Zstandard.
    Neither jar carries a licence file. See DuckDB's source for those libraries' terms: https://github.com/duckdb/duckdb

sqlite-jdbc
    The jar holds SQLite itself, compiled for each platform. Its LICENSE, and LICENSE.zentus for the code of David
    Crawshaw, are under META-INF/maven/org.xerial/sqlite-jdbc.

hadoop-client-runtime, iceberg-bundled-guava, parquet-jackson, parquet-format-structures, third-party-jackson-core
    These jars hold other libraries under changed package names, among them Guava, Jackson, Protocol Buffers, Thrift
    and Woodstox.

snappy-java, zstd-jni
    The jars hold Snappy and Zstandard, compiled for each platform.

chart.js
    The script that the console loads includes @kurkle/color, under the MIT licence. Its notice is in that script.


Libraries
---------

Names, versions and licences are those of each library's Maven POM.
<#list dependencyMap as entry>
<#assign library = entry.getKey()>

${library.groupId}:${library.artifactId}:${library.version}
<#if library.url??>
    Home: ${library.url}
</#if>
<#list library.licenses as licence>
    Licence: ${licence.name!}<#if licence.url?has_content> <${licence.url}></#if>
</#list>
</#list>
