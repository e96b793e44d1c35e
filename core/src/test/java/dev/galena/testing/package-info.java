/** What the tests of several packages share: sample projects, plain DuckDB as an oracle, and the comparison of rows. */
package dev.galena.testing;
