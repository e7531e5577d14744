package ingest

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/chirpline/chirpline/matrix"
)

// encoding is a fixed-width binary form of a number, in an array or a recording.
type encoding struct {
	width  int
	decode func([]byte) float64
}

func byteOrder(bigEndian bool) binary.ByteOrder {
	if bigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// bitsReader returns a function that reads width bytes, 1 to 8, as an unsigned number.
func bitsReader(width int, bigEndian bool) func([]byte) uint64 {
	if bigEndian {
		return func(b []byte) (bits uint64) {
			for _, v := range b[:width] {
				bits = bits<<8 | uint64(v)
			}
			return bits
		}
	}
	return func(b []byte) (bits uint64) {
		for i := width - 1; i >= 0; i-- {
			bits = bits<<8 | uint64(b[i])
		}
		return bits
	}
}

func unsignedEncoding(width int, bigEndian bool) encoding {
	bits := bitsReader(width, bigEndian)
	return encoding{width, func(b []byte) float64 { return float64(bits(b)) }}
}

// signedEncoding reads two's complement integers in units of step.
func signedEncoding(width int, bigEndian bool, step float64) encoding {
	bits, spare := bitsReader(width, bigEndian), uint(64-8*width)
	return encoding{width, func(b []byte) float64 { return float64(int64(bits(b)<<spare)>>spare) * step }}
}

// floatEncoding reads IEEE 754 numbers of 2, 4 or 8 bytes, and NumPy's long double of 16.
func floatEncoding(width int, bigEndian bool) (encoding, bool) {
	order := byteOrder(bigEndian)
	switch width {
	case 2:
		return encoding{2, func(b []byte) float64 { return halfFloat(order.Uint16(b)) }}, true
	case 4:
		return encoding{4, func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) }}, true
	case 8:
		return encoding{8, func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) }}, true
	case 16:
		if bigEndian {
			return encoding{16, func(b []byte) float64 { return longDouble(order.Uint64(b[8:]), order.Uint64(b)) }}, true
		}
		return encoding{16, func(b []byte) float64 { return longDouble(order.Uint64(b), order.Uint64(b[8:])) }}, true
	}
	return encoding{}, false
}

func halfFloat(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&0x1f), float64(bits&0x3ff)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 0x1f:
		return math.NaN()
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}

// longDouble reads the 80-bit format of x86. NumPy gives the 128-bit format of
// other processors the same name; those numbers come out as NaN and are refused.
func longDouble(fraction, high uint64) float64 {
	const bias, floatRange = 0x3fff, 128
	sign, exponent := 1-2*float64(high>>15&1), int(high&0x7fff)
	quadExponent := int(high >> 48 & 0x7fff)
	if exponent != 0 && fraction>>63 == 0 || max(quadExponent-bias, bias-quadExponent) < floatRange {
		return math.NaN()
	}
	return sign * math.Ldexp(float64(fraction), exponent-bias-63)
}

// muLaw and aLaw expand the telephone codes of ITU-T G.711.
func muLaw(b []byte) float64 {
	code := ^b[0]
	magnitude := (int(code&0x0f)<<3+0x84)<<(code>>4&7) - 0x84
	return (1 - 2*float64(code>>7)) * float64(magnitude) / 32768
}

func aLaw(b []byte) float64 {
	code := b[0] ^ 0x55
	magnitude := int(code&0x0f)<<4 + 8
	if segment := code >> 4 & 7; segment > 0 {
		magnitude = (magnitude + 0x100) << (segment - 1)
	}
	return (2*float64(code>>7) - 1) * float64(magnitude) / 32768
}

// fill decodes one number for each element of dst.
func (e encoding) fill(dst []float32, raw []byte) error {
	for i := range dst {
		dst[i] = float32(e.decode(raw[i*e.width:]))
	}
	return checkFinite(dst)
}

var errNotFinite = errors.New("it holds NaN, infinity or a number beyond the range of float32")

func checkFinite(values []float32) error {
	if !matrix.AllFinite(values) {
		return errNotFinite
	}
	return nil
}
