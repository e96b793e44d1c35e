/** Tests of the index of a table's files, as cubes and processes see it. */
package dev.galena.lake.index;
