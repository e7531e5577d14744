package chirpline

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/chirpline/chirpline/ingest"
	"github.com/chirpline/chirpline/schema"
)

// blockColumns is how many columns of a long input are handled at a time.
const blockColumns = 4096

// blocks is a sequence of items, each in one or more blocks. An error ends it.
type blocks = iter.Seq2[schema.Block, error]

// blocksFrom makes a sequence of a function that passes blocks to emit.
func blocksFrom(produce func(emit func(schema.Block) error) error) blocks {
	return func(yield func(schema.Block, error) bool) {
		stopped := false
		err := produce(func(block schema.Block) error {
			if stopped = !yield(block, nil); stopped {
				return io.ErrClosedPipe
			}
			return nil
		})
		if err != nil && !stopped {
			yield(schema.Block{}, err)
		}
	}
}

// content is one open input file.
type content struct {
	*io.SectionReader
	name string // of its item, and the stem of the names if there are several
	head []byte
	file *os.File // nil if the bytes are in memory
}

func newContent(name string, source io.ReaderAt, size int64) *content {
	head := make([]byte, 512)
	n, _ := source.ReadAt(head, 0) // whoever reads the content next reports a failure
	return &content{SectionReader: io.NewSectionReader(source, 0, size), name: name, head: head[:n]}
}

func openFile(path string) (*content, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	c := newContent(filepath.Base(path), file, info.Size())
	c.file = file
	return c, nil
}

// openEntry leaves a file on disk there, and reads a member of an archive whole.
func openEntry(entry ingest.Entry) (*content, error) {
	if entry.Path == "" {
		data, err := entry.Bytes()
		return newContent(entry.Name, bytes.NewReader(data), int64(len(data))), err
	}
	c, err := openFile(entry.Path)
	if err == nil {
		c.name = entry.Name
	}
	return c, err
}

func (c *content) close() {
	if c.file != nil {
		c.file.Close()
	}
}

// reader returns the content from its start.
func (c *content) reader() io.Reader { return io.NewSectionReader(c, 0, c.Size()) }

// trainingFrames makes of the content the square frames in [0, 1] that training would.
func (c *content) trainingFrames(size, hop int, rate float64) ([]schema.Block, error) {
	if c.Size() > ingest.MaxFileBytes {
		return nil, fmt.Errorf("the file is %w: the limit is %d bytes", ingest.ErrTooLarge, ingest.MaxFileBytes)
	}
	data := make([]byte, c.Size())
	if _, err := io.ReadFull(c.reader(), data); err != nil {
		return nil, err
	}
	item, err := ingest.Decode(data, rate)
	if err != nil {
		return nil, err
	}
	return framesOf(item, schema.Block{Name: c.name}, size, hop)
}

// framesOf returns an item's frames with the name and label of like, numbered if there are several.
func framesOf(item ingest.Item, like schema.Block, size, hop int) ([]schema.Block, error) {
	matrices, err := item.Frames(size, hop)
	frames := make([]schema.Block, len(matrices))
	for i, values := range matrices {
		frames[i] = schema.Block{Name: like.Name, Label: like.Label, Values: values}
		if len(matrices) > 1 {
			frames[i].Name = ingest.FrameName(like.Name, i)
		}
	}
	return frames, err
}

// holdsNumbers reports whether the content may be an array or a table.
func (c *content) holdsNumbers() bool {
	kind := ingest.Sniff(c.head)
	return kind == ingest.KindArray || kind == ingest.KindText || schema.IsTable(c.head)
}

// arrays is a file of matrices.
type arrays struct {
	blocks  blocks
	meta    schema.Meta
	stacked bool // a .npy file with three dimensions
}

// arrays opens content whose matrices must have so many rows. Values are taken as they are.
func (c *content) arrays(rows int) (arrays, error) {
	var found arrays
	switch {
	case schema.IsTable(c.head):
		table, err := schema.OpenSection(c.SectionReader)
		if err != nil {
			return arrays{}, err
		}
		found = arrays{blocks: table.Blocks(), meta: table.Meta()}
	case isColumnCSV(c.head):
		found.blocks = csvBlocks(c.reader())
	default:
		file, err := ingest.OpenMatrices(c, c.Size())
		if err == nil {
			err = checkShape(file.Rows, file.Cols, rows)
		}
		if err != nil {
			return arrays{}, err
		}
		found = arrays{blocks: matrixBlocks(c.name, file), stacked: file.Stacked}
	}
	found.blocks = checked(named(c.name, found.blocks), rows)
	return found, nil
}

func matrixBlocks(name string, file *ingest.Matrices) blocks {
	return blocksFrom(func(emit func(schema.Block) error) error {
		for i := range file.Count {
			block := schema.Block{Name: name}
			if file.Stacked {
				block.Name = ingest.FrameName(name, i)
			}
			for ; block.Start < file.Cols; block.Start += blockColumns {
				var err error
				if block.Values, err = file.Columns(i, block.Start, min(block.Start+blockColumns, file.Cols)); err != nil {
					return inItem(file.Stacked, block.Name, err)
				}
				if err := emit(block); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// named numbers the items that their file does not name.
func named(file string, items blocks) blocks {
	return func(yield func(schema.Block, error) bool) {
		count := 0
		for block, err := range items {
			if block.Start == 0 {
				count++
			}
			if block.Name == "" {
				block.Name = ingest.FrameName(file, count-1)
			}
			if !yield(block, err) {
				return
			}
		}
		if count == 0 {
			yield(schema.Block{}, errors.New("the table has no rows"))
		}
	}
}

// checked ends a sequence at the first block that checkValues refuses.
func checked(items blocks, rows int) blocks {
	return func(yield func(schema.Block, error) bool) {
		for block, err := range items {
			if err == nil {
				err = inItem(true, block.Name, checkValues(block, rows))
			}
			if !yield(block, err) || err != nil {
				return
			}
		}
	}
}

func inItem(several bool, name string, err error) error {
	if err == nil || !several {
		return err
	}
	return fmt.Errorf("item %q: %w", name, err)
}
