// Package ingest brings people's files in.
//
// A Source is a folder, archive, URL, single file or built-in data set. Walking
// it yields entries of raw bytes, which are cheap to hash and to hand to another
// machine. Decode, OpenAudio and ReadArray turn such bytes into pictures,
// recordings and arrays. They go by content and never by file name, check the
// package's limits before they allocate, and return an error for any input that
// they cannot read. Their errors leave it to the caller to name the file.
package ingest
