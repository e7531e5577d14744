package ingest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/chirpline/chirpline/matrix"
)

// The header is parsed here because npyio can neither stream nor bound its
// allocations, and panics on a damaged header.

const (
	npyMagic     = "\x93NUMPY"
	maxNPYHeader = 1 << 16
	// maxNPYValues keeps every offset into a streamed array well within int64.
	maxNPYValues = 1 << 48
)

type npyHeader struct {
	encoding encoding
	fortran  bool  // the first axis varies fastest
	shape    []int // without the single channel of (frames, 1, rows, columns) or (frames, rows, columns, 1)
	values   int
	offset   int64 // of the data in the file
}

var npyFields = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['"](descr|fortran_order|shape)['"]\s*:\s*['"(]?([^'")}]*)`)
})

func readNPYHeader(r io.Reader) (npyHeader, error) {
	prefix := make([]byte, 12)
	if _, err := io.ReadFull(r, prefix[:10]); err != nil {
		return npyHeader{}, cutShort(err)
	}
	start := 10
	switch version := prefix[6]; version {
	case 1:
	case 2, 3:
		start = 12
	default:
		return npyHeader{}, fmt.Errorf("version %d of the .npy format is not supported", version)
	}
	if _, err := io.ReadFull(r, prefix[10:start]); err != nil {
		return npyHeader{}, cutShort(err)
	}
	size := binary.LittleEndian.Uint32(prefix[8:])
	if size > maxNPYHeader {
		return npyHeader{}, fmt.Errorf("the .npy header is %w", tooLarge("bytes", maxNPYHeader))
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(r, text); err != nil {
		return npyHeader{}, cutShort(err)
	}
	header, err := parseNPYHeader(string(text))
	header.offset = int64(start + len(text))
	return header, err
}

var errNPYHeader = errors.New("the .npy header is damaged")

func parseNPYHeader(text string) (h npyHeader, err error) {
	fields := map[string]string{}
	for _, match := range npyFields().FindAllStringSubmatch(text, -1) {
		fields[match[1]] = strings.Trim(match[2], ", ")
	}
	if h.fortran, err = strconv.ParseBool(fields["fortran_order"]); err != nil || len(fields) != 3 {
		return h, errNPYHeader
	}
	if h.encoding, err = npyEncoding(fields["descr"]); err != nil {
		return h, err
	}
	h.values = 1
	for _, field := range strings.FieldsFunc(fields["shape"], func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.Atoi(strings.TrimSuffix(field, "L")) // Python 2 marked long integers
		switch {
		case err != nil || n < 0:
			return h, errNPYHeader
		case n == 0:
			return h, errors.New("the array is empty")
		case n > maxNPYValues/h.values:
			return h, fmt.Errorf("the array is %w", tooLarge("numbers", maxNPYValues))
		}
		h.shape, h.values = append(h.shape, n), h.values*n
	}
	for _, channel := range []int{3, 1} {
		if len(h.shape) == 4 && h.shape[channel] == 1 {
			h.shape = slices.Delete(h.shape, channel, channel+1)
		}
	}
	return h, nil
}

func npyEncoding(descr string) (encoding, error) {
	bigEndian, name := strings.HasPrefix(descr, ">"), strings.TrimLeft(descr, "<>|=")
	switch name {
	case "b1", "u1", "u2", "u4", "u8":
		return unsignedEncoding(int(name[1]-'0'), bigEndian), nil
	case "i1", "i2", "i4", "i8":
		return signedEncoding(int(name[1]-'0'), bigEndian, 1), nil
	case "f2", "f4", "f8", "f16":
		width, _ := strconv.Atoi(name[1:])
		e, _ := floatEncoding(width, bigEndian)
		return e, nil
	case "c8", "c16", "c32":
		return encoding{}, errors.New("the array is complex: save its magnitude or power, such as abs(x)**2")
	}
	return encoding{}, errors.New("the array holds text, records or objects, not real numbers")
}

// readValues reads the next count numbers in the file's order.
func (h npyHeader) readValues(r io.Reader, count int) ([]float32, error) {
	if count > MaxValues {
		return nil, fmt.Errorf("an array of shape %s is %w", formatShape(h.shape), tooLarge("numbers", MaxValues))
	}
	var values []float32
	raw := make([]byte, min(count, 1<<14)*h.encoding.width)
	for len(values) < count {
		done, n := len(values), min(count-len(values), len(raw)/h.encoding.width)
		if _, err := io.ReadFull(r, raw[:n*h.encoding.width]); err != nil {
			return nil, cutShort(err)
		}
		values = reserve(values, n, count)[:done+n]
		if err := h.encoding.fill(values[done:], raw); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (h npyHeader) readArray(r io.Reader) (Array, error) {
	values, err := h.readValues(r, h.values)
	if err != nil {
		return Array{}, err
	}
	if h.fortran && len(h.shape) > 1 {
		values = fromFortranOrder(values, h.shape)
	}
	return Array{h.shape, values}, nil
}

func fromFortranOrder(values []float32, shape []int) []float32 {
	out := make([]float32, len(values))
	for i, v := range values {
		at := 0
		for _, n := range shape {
			at, i = at*n+i%n, i/n
		}
		out[at] = v
	}
	return out
}

// NPYHeader starts a .npy file of little-endian float32 numbers, the last axis varying fastest.
func NPYHeader(shape ...int) []byte {
	const prefixBytes, alignment = 10, 64
	text := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': %s, }", formatShape(shape))
	text += strings.Repeat(" ", alignment-1-(prefixBytes+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(text))), text...)
}

// EncodeMatrix returns a matrix as a .npy file.
func EncodeMatrix(m *matrix.Dense) []byte {
	file := slices.Grow(NPYHeader(m.Rows, m.Cols), 4*m.Rows*m.Cols)
	for i := range m.Rows {
		file = append(file, matrix.Bytes(m.Row(i))...)
	}
	return file
}
