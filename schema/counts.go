package schema

import (
	"encoding/binary"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"
)

// Arrow's reader allocates by the counts in a file's headers without checking
// them, so that one wrong byte asks for hundreds of gigabytes, and running out
// of memory ends a Go process for good. The functions here visit those counts
// first. They panic at a wrong one, as Arrow does at a wrong offset, for
// recoverDamage to report.

// Field numbers and union tags from Arrow's File.fbs, Message.fbs and Schema.fbs.
const (
	footerSchema, footerDictionaries, footerBatches          = 1, 2, 3
	messageKind, messageHeader, messageBody, messageMetadata = 1, 2, 3, 4
	schemaFields, schemaMetadata                             = 1, 2
	fieldChildren, fieldMetadata                             = 5, 6
	dictionaryData, batchBufferCounts                        = 1, 4
	kindSchema, kindDictionary, kindBatch                    = 1, 2, 3

	blockBytes = 24
	maxNesting = 64
)

func checkArrowFile(source *io.SectionReader) {
	tailAt := source.Size() - 4 - int64(len(arrowFileMagic))
	tail := mustRead(source, tailAt, source.Size()-tailAt)
	if string(tail[4:]) != arrowFileMagic {
		panic("its end is missing")
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	footer := rootHeader(mustRead(source, tailAt-size, size))
	footer.child(footerSchema).checkFields(schemaFields, schemaMetadata, 0)
	for _, blocks := range []int{footerDictionaries, footerBatches} {
		for _, at := range footer.vector(blocks, blockBytes) {
			checkMessage(source, footer.GetInt64(at))
		}
	}
}

func checkArrowStream(source *io.SectionReader) {
	for at := int64(0); at < source.Size(); {
		at = checkMessage(source, at)
	}
}

// checkMessage checks the message at an offset and returns where the next one starts.
func checkMessage(source *io.SectionReader, at int64) int64 {
	if string(mustRead(source, at, 4)) == arrowStreamMagic {
		at += 4
	}
	size := int64(binary.LittleEndian.Uint32(mustRead(source, at, 4)))
	if size == 0 { // the mark that ends a stream
		return source.Size()
	}
	message := rootHeader(mustRead(source, at+4, size))
	message.vector(messageMetadata, 4)
	switch header := message.child(messageHeader); message.GetByteSlot(slot(messageKind), 0) {
	case kindSchema:
		header.checkFields(schemaFields, schemaMetadata, 0)
	case kindDictionary:
		header.child(dictionaryData).checkBatch()
	case kindBatch:
		header.checkBatch()
	}
	body := message.GetInt64Slot(slot(messageBody), 0)
	if body < 0 || body > source.Size() {
		panic("a batch is longer than the file")
	}
	return at + 4 + size + body
}

func mustRead(source *io.SectionReader, at, size int64) []byte {
	if at < 0 || size > source.Size()-at {
		panic("a header lies outside the file")
	}
	data := make([]byte, size)
	if _, err := source.ReadAt(data, at); err != nil {
		panic(err)
	}
	return data
}

// header is a table in a flatbuffer.
type header struct {
	*flatbuffers.Table
	room *int // bytes of the buffer that no vector has claimed yet
}

func rootHeader(data []byte) header {
	return header{&flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}, new(len(data))}
}

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (h header) at(reference flatbuffers.UOffsetT) header {
	return header{&flatbuffers.Table{Bytes: h.Bytes, Pos: h.Indirect(reference)}, h.room}
}

func (h header) child(field int) header {
	return h.at(h.Pos + flatbuffers.UOffsetT(h.Offset(slot(field))))
}

// vector returns the positions of a vector's elements, which take size bytes each.
func (h header) vector(field, size int) []flatbuffers.UOffsetT {
	offset := flatbuffers.UOffsetT(h.Offset(slot(field)))
	if offset == 0 {
		return nil
	}
	if *h.room -= h.VectorLen(offset) * size; *h.room < 0 {
		panic("a header counts more than it holds")
	}
	positions := make([]flatbuffers.UOffsetT, h.VectorLen(offset))
	for i := range positions {
		positions[i] = h.Vector(offset) + flatbuffers.UOffsetT(i*size)
	}
	return positions
}

func (h header) checkFields(children, metadata, depth int) {
	if depth > maxNesting {
		panic("types are nested too deeply")
	}
	h.vector(metadata, 4)
	for _, at := range h.vector(children, 4) {
		h.at(at).checkFields(fieldChildren, fieldMetadata, depth+1)
	}
}

func (h header) checkBatch() {
	for _, at := range h.vector(batchBufferCounts, 8) {
		if h.GetUint64(at) > uint64(len(h.Bytes)) {
			panic("a batch counts more buffers than it holds")
		}
	}
}
