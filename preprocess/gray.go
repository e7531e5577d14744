package preprocess

import (
	"image"
	"image/color"

	"github.com/chirpline/chirpline/internal/kernel"
)

// rowReader fills dst with the gray levels, 0 to 1, of row y from column x on.
type rowReader func(dst []float32, x, y int)

// grayReader reads the layouts that decoders commonly return directly, and any other through its colours.
func grayReader(img image.Image) rowReader {
	switch m := img.(type) {
	case *image.YCbCr: // Y is the luma already, so chroma is never touched
		return planeReader(m.Y, m.YOffset)
	case *image.Gray:
		return planeReader(m.Pix, m.PixOffset)
	case *image.Paletted:
		levels := new([256]float32) // an index beyond the palette is black, as in libpng
		for i, c := range m.Palette[:min(len(m.Palette), len(levels))] {
			levels[i] = overWhite(c.RGBA())
		}
		return func(dst []float32, x, y int) {
			for i, index := range m.Pix[m.PixOffset(x, y):][:len(dst)] {
				dst[i] = levels[index]
			}
		}
	case *image.RGBA:
		return func(dst []float32, x, y int) {
			pix := m.Pix[m.PixOffset(x, y):]
			for i := range dst {
				p := pix[4*i : 4*i+4]
				dst[i] = overWhite(color.RGBA{R: p[0], G: p[1], B: p[2], A: p[3]}.RGBA())
			}
		}
	case image.RGBA64Image:
		return func(dst []float32, x, y int) {
			for i := range dst {
				dst[i] = overWhite(m.RGBA64At(x+i, y).RGBA())
			}
		}
	}
	return func(dst []float32, x, y int) {
		for i := range dst {
			dst[i] = overWhite(img.At(x+i, y).RGBA())
		}
	}
}

func planeReader(pix []uint8, offset func(x, y int) int) rowReader {
	return func(dst []float32, x, y int) { kernel.Levels(dst, pix[offset(x, y):]) }
}

// overWhite is the luma of a premultiplied 16-bit colour on a white background.
func overWhite(r, g, b, a uint32) float32 {
	return float32(float64(299*r+587*g+114*b+1000*(0xffff-a)) / (1000 * 0xffff))
}
