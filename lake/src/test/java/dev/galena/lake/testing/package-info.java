/** Writers of Iceberg and Delta tables, and servers, that the tests of several modules share. */
package dev.galena.lake.testing;
