package preprocess

import (
	"image"
	"math"
	"slices"
	"sync"

	"github.com/chirpline/chirpline/matrix"
)

// Orientation is an EXIF orientation, 1 to 8. Any other value means upright.
type Orientation int

// axes says how stored pixels map to the upright picture: which stored axes
// run backwards, and whether the stored rows are the picture's columns.
func (o Orientation) axes() (flipX, flipY, swap bool) {
	flipX = o == 2 || o == 3 || o == 7 || o == 8
	flipY = o == 3 || o == 4 || o == 6 || o == 7
	return flipX, flipY, o >= 5 && o <= 8
}

// Picture returns the central square of a non-empty image, turned upright, as a
// size×size frame of gray levels in [0, 1]. Gray is the BT.601 luma of the
// colours over a white background, and the filter is the Catmull-Rom bicubic.
// That is imaging's Grayscale, CropCenter and Resize without their rounding to
// 8 bits.
func Picture(img image.Image, o Orientation, size int) *matrix.Dense {
	bounds, read := img.Bounds(), grayReader(img)
	return square(bounds.Dx(), bounds.Dy(), o, size, func(dst []float32, x, y int) {
		read(dst, bounds.Min.X+x, bounds.Min.Y+y)
	})
}

// square crops and resizes a plane as it is stored, so that turning it costs nothing.
func square(width, height int, o Orientation, size int, read rowReader) *matrix.Dense {
	flipX, flipY, swap := o.axes()
	side := min(width, height)
	left, top := margin(width-side, flipX), margin(height-side, flipY)

	w, _ := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	if w.filter.lines != side || w.filter.size != size {
		w.filter = newResizer(side, size)
	}
	rows := reshape(&w.first, size, side)
	w.filter.apply(rows, func(first, count int) *matrix.Dense {
		lines := reshape(&w.second, count, side)
		for i := range count {
			read(lines.Row(i), left, top+first+i)
		}
		return lines
	})
	columns := reshape(&w.second, side, size)
	matrix.Transpose(columns, rows)
	frame := reshape(&w.first, size, size) // a row for each stored column
	w.filter.apply(frame, func(first, count int) *matrix.Dense { return columns.Slice(first, first+count, 0, size) })
	clip(frame.Data)
	if flipX { // a half turn, which flips both axes
		slices.Reverse(frame.Data)
	}
	for i := 0; i < size && flipX != flipY; i++ {
		slices.Reverse(frame.Row(i))
	}
	if swap {
		return frame.Clone()
	}
	return frame.T()
}

// workspace is kept between pictures, since fresh memory costs as much as the resampling.
type workspace struct {
	filter        resizer
	first, second []float32
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func reshape(memory *[]float32, rows, cols int) *matrix.Dense {
	if len(*memory) < rows*cols {
		*memory = make([]float32, rows*cols)
	}
	return matrix.From(rows, cols, (*memory)[:rows*cols])
}

// margin is the stored offset of a centred crop. An odd spare pixel goes to the
// right or the bottom of the upright picture.
func margin(spare int, flipped bool) int {
	if flipped {
		return (spare + 1) / 2
	}
	return spare / 2
}

// faintest is the smallest value that a frame keeps. Anything less is far below
// float32's precision at peak 1, and its products would be slow denormals.
const faintest = 1e-15

// clip brings values within [0, 1]. It compares their bits, which takes no branch.
func clip(values []float32) {
	least, most := int32(math.Float32bits(faintest)), int32(math.Float32bits(1))
	for i, v := range values {
		bits := min(int32(math.Float32bits(v)), most)
		if bits < least {
			bits = 0
		}
		values[i] = math.Float32frombits(uint32(bits))
	}
}
