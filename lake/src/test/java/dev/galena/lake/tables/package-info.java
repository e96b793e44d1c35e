/**
 * Tests of Iceberg and Delta tables through Galena's public API. Those with the tag {@code sources} compare with Spark,
 * pyiceberg and deltalake.
 */
package dev.galena.lake.tables;
