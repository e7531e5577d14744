// Command arrow15 reads the tables named by its arguments with apache/arrow/go/v15
// and prints what it found, in the form of ../read_tables.py.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"path/filepath"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"
)

type column struct {
	Name   string
	Type   string
	Shape  []int
	Values []any
}

type reading struct {
	Reader, File string
	Columns      []column
}

func main() {
	for _, path := range os.Args[1:] {
		table, err := readTable(path)
		if err != nil {
			log.Fatalf("%s: %v", path, err)
		}
		found := reading{Reader: "arrow15", File: filepath.Base(path)}
		for i := 0; i < int(table.NumCols()); i++ {
			found.Columns = append(found.Columns, describe(table.Column(i)))
		}
		if err := json.NewEncoder(os.Stdout).Encode(found); err != nil {
			log.Fatal(err)
		}
	}
}

func readTable(path string) (arrow.Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if filepath.Ext(path) == ".parquet" {
		return pqarrow.ReadTable(context.Background(), file, nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	}
	reader, err := ipc.NewFileReader(file)
	if err != nil {
		return nil, err
	}
	records := make([]arrow.Record, reader.NumRecords())
	for i := range records {
		if records[i], err = reader.RecordAt(i); err != nil {
			return nil, err
		}
	}
	return array.NewTableFromRecords(reader.Schema(), records), nil
}

func describe(source *arrow.Column) column {
	found := column{Name: source.Name(), Type: typeName(source.DataType()), Values: []any{}}
	if layout, ok := source.Field().Metadata.GetValue(ipc.ExtensionMetadataKeyName); ok {
		var tensor struct{ Shape []int }
		if err := json.Unmarshal([]byte(layout), &tensor); err != nil {
			log.Fatal(err)
		}
		found.Shape = tensor.Shape
	}
	for _, chunk := range source.Data().Chunks() {
		found.Values = append(found.Values, values(chunk, 0, int64(chunk.Len()))...)
	}
	return found
}

func typeName(kind arrow.DataType) string {
	if list, ok := kind.(arrow.ListLikeType); ok {
		return "[]" + typeName(list.Elem())
	}
	if kind.ID() == arrow.STRING {
		return "string"
	}
	return kind.Name()
}

func values(source arrow.Array, start, end int64) []any {
	found := []any{}
	for i := int(start); i < int(end); i++ {
		value := source.GetOneForMarshal(i)
		if list, ok := source.(array.ListLike); ok && value != nil {
			first, last := list.ValueOffsets(i)
			value = values(list.ListValues(), first, last)
		} else if number, ok := value.(float32); ok {
			value = float64(number)
		}
		found = append(found, value)
	}
	return found
}
