// Package interop holds only tests. They prove that DuckDB, Polars, pyarrow,
// pandas and a Go program on apache/arrow/go/v15 read what a real run writes,
// and that the recipes in docs/results.md work as written.
//
// They run when CHIRPLINE_PYTHON names an interpreter that has those packages.
package interop
