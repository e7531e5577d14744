package preprocess

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"

	"github.com/chirpline/chirpline/matrix"
)

// Sensing is a cycle of M × N sensing matrices: column t of a frame is measured by s[t%len(s)].
type Sensing []*matrix.Dense

// SignMagnitude is the size of the entries of a ±1 sensing matrix: 1/(3√rows), as in the paper.
func SignMagnitude(rows int) float32 { return float32(1 / (3 * math.Sqrt(float64(rows)))) }

// RandomSensing draws cycle matrices of rows × size whose entries are ±SignMagnitude(rows).
func RandomSensing(rows, size, cycle int, seed uint64) Sensing {
	const stream = 0x73656e73696e67
	rng := rand.New(rand.NewPCG(seed, stream))
	s := make(Sensing, cycle)
	for phase := range s {
		s[phase] = matrix.New(rows, size)
		for i := range s[phase].Data {
			s[phase].Data[i] = SignMagnitude(rows) * float32(2*rng.IntN(2)-1)
		}
	}
	return s
}

// Rows is M, the number of samples taken of a column.
func (s Sensing) Rows() int { return s[0].Rows }

// Size is N, the length of a column.
func (s Sensing) Size() int { return s[0].Cols }

// Values returns a copy of the matrices, row by row and one after another.
func (s Sensing) Values() []float32 {
	var values []float32
	for _, a := range s {
		for i := range a.Rows {
			values = append(values, a.Row(i)...)
		}
	}
	return values
}

// Fingerprint identifies the matrices by their shape and values.
func (s Sensing) Fingerprint() string {
	var content []byte
	for _, n := range []int{len(s), s.Rows(), s.Size()} {
		content = binary.LittleEndian.AppendUint64(content, uint64(n))
	}
	sum := sha256.Sum256(append(content, matrix.Bytes(s.Values())...))
	return hex.EncodeToString(sum[:16])
}

// Measure returns the M × T measurements of an N × T frame.
func (s Sensing) Measure(frame *matrix.Dense) *matrix.Dense {
	measured := matrix.New(s.Rows(), frame.Cols)
	s.MeasureInto(measured, frame)
	return measured
}

// MeasureInto is Measure with the destination given.
func (s Sensing) MeasureInto(measured, frame *matrix.Dense) {
	matrix.Mul(measured, s[0], frame)
	if len(s) == 1 {
		return
	}
	// Measuring every column with every matrix is quicker than gathering each phase's columns.
	all := matrix.New(measured.Rows, measured.Cols)
	for phase := 1; phase < len(s); phase++ {
		matrix.Mul(all, s[phase], frame)
		for i := range all.Rows {
			to, from := measured.Row(i), all.Row(i)
			for t := phase; t < len(to); t += len(s) {
				to[t] = from[t]
			}
		}
	}
}

// AddNoise adds white Gaussian noise whose power is snrDB below the mean power of measured.
func AddNoise(measured *matrix.Dense, snrDB float64, rng *rand.Rand) {
	power := measured.Energy() / float64(measured.Rows*measured.Cols)
	deviation := math.Sqrt(power * math.Pow(10, -snrDB/10))
	for i := range measured.Rows {
		row := measured.Row(i)
		for t := range row {
			row[t] += float32(deviation * rng.NormFloat64())
		}
	}
}
