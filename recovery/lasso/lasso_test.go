package lasso

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/preprocess"
	"github.com/chirpline/chirpline/recovery"
)

// tones returns a frame of two narrow ridges, one of which wavers.
func tones(size, columns int) *matrix.Dense {
	frame := matrix.New(size, columns)
	for i := range size {
		for t := range columns {
			steady, wavering := float64(i-size/4), float64(i)-float64(size)*(0.7+0.1*math.Sin(float64(t)/12))
			frame.Set(i, t, float32(0.5*math.Exp(-steady*steady)+math.Exp(-wavering*wavering/2)))
		}
	}
	return frame
}

func scaled(m *matrix.Dense, factor float32) *matrix.Dense {
	m = m.Clone()
	matrix.Scale(m.Data, factor)
	return m
}

func solvers(sensing preprocess.Sensing) map[string]recovery.Solver {
	return map[string]recovery.Solver{
		"plain":       NewHomotopy(sensing, Options{}),
		"reweighted":  NewHomotopy(sensing, Options{Reweight: true, AnyLevel: true}),
		"nonnegative": NewNonNegative(sensing, 0),
	}
}

func TestRecoveryFollowsTheSignalsLevel(t *testing.T) {
	sensing := preprocess.RandomSensing(32, 64, 2, 1)
	measured := sensing.Measure(tones(64, 10))
	for name, solver := range solvers(sensing) {
		want := recoverOne(t, solver, measured)
		for _, factor := range []float32{1e-20, 1000, 1e20} {
			if gap := largestGap(scaled(recoverOne(t, solver, scaled(measured, factor)), 1/factor), want); !(gap < 1e-4) {
				t.Errorf("%s at %g times the level differs by %g", name, factor, gap)
			}
		}
		if energy := recoverOne(t, solver, scaled(measured, 0)).Energy(); energy != 0 {
			t.Errorf("%s recovers an energy of %g from silence", name, energy)
		}
	}
}

func TestSensorGainChangesNothing(t *testing.T) {
	sensing, frame := preprocess.RandomSensing(16, 64, 1, 1), tones(64, 10)
	loud := preprocess.Sensing{scaled(sensing[0], 1e6)}
	for name, solver := range solvers(sensing) {
		if gap := largestGap(recoverOne(t, solver, sensing.Measure(frame)), recoverOne(t, solvers(loud)[name], loud.Measure(frame))); !(gap < 1e-4) {
			t.Errorf("%s differs by %g", name, gap)
		}
	}
}

func TestMeanIsTakenOutOfBrightFramesOnly(t *testing.T) {
	sensing, dark := preprocess.RandomSensing(16, 64, 2, 1), tones(64, 10)
	brighten := func(m *matrix.Dense) *matrix.Dense {
		m = m.Clone()
		matrix.Axpy(m.Data, 0.5, slices.Repeat([]float32{1}, len(m.Data)))
		return m
	}
	want, solver := recoverOne(t, NewHomotopy(sensing, Options{}), sensing.Measure(dark)), NewHomotopy(sensing, Options{Mean: 0.5})
	if gap := largestGap(recoverOne(t, solver, sensing.Measure(dark)), want); gap != 0 {
		t.Errorf("a dark frame changes by %g", gap)
	}
	if gap := largestGap(recoverOne(t, solver, sensing.Measure(brighten(dark))), brighten(want)); gap > 1e-4 {
		t.Errorf("a bright frame differs from the dark one plus the mean by %g", gap)
	}
}

func TestLongPauseDecaysToZero(t *testing.T) {
	sensing, frame := preprocess.RandomSensing(4, 8, 1, 1), matrix.New(8, 6000)
	frame.Slice(0, 8, 0, 5).Copy(tones(8, 5))
	got := recoverOne(t, NewHomotopy(sensing, Options{}), sensing.Measure(frame))
	if start, end := got.Slice(0, 8, 0, 5).Energy(), got.Slice(0, 8, 5990, 6000).Energy(); start == 0 || end != 0 {
		t.Errorf("energy is %g in the signal and %g at the end of the pause", start, end)
	}
}

func TestPlantedSpikesAreRecoveredAndSurviveNoise(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	sensing, frame := preprocess.RandomSensing(32, 128, 3, 1), matrix.New(128, 40)
	for c := range 4 * frame.Cols {
		frame.Set(rng.IntN(frame.Rows), c%frame.Cols, 0.2+0.8*rng.Float32())
	}
	solver, measured := NewNonNegative(sensing, 1), sensing.Measure(frame)
	if gap := largestGap(recoverOne(t, solver, measured), frame); gap > 1e-4 {
		t.Errorf("clean measurements leave an error of %g", gap)
	}
	preprocess.AddNoise(measured, 30, rng)
	miss := recoverOne(t, solver, measured)
	matrix.Axpy(miss.Data, -1, frame.Data)
	if snr := 10 * math.Log10(frame.Energy()/miss.Energy()); !(snr > 20) {
		t.Errorf("measurements at 30 dB give %.1f dB", snr)
	}
}

func TestWarmStartNeedsFewChangesOnASteadySignal(t *testing.T) {
	sensing, frame := preprocess.RandomSensing(32, 128, 1, 1), matrix.New(128, 200)
	for c := range frame.Cols {
		frame.Slice(0, 128, c, c+1).Copy(tones(128, 1))
	}
	s := NewHomotopy(sensing, Options{}).newStream(columnsOf(sensing.Measure(frame)))
	if err := s.run(t.Context(), newTable(frame.Cols, 128), 0); err != nil {
		t.Fatal(err)
	}
	// A cold start would need a change for each coefficient of each solution.
	support := len(slices.DeleteFunc(s.h, func(v float64) bool { return v == 0 }))
	if each := s.changes / frame.Cols; each > support/4 {
		t.Errorf("%d changes a window for a support of %d", each, support)
	}
}

func TestOracleReadsOnlyTheFirstColumn(t *testing.T) {
	sensing := preprocess.RandomSensing(8, 32, 2, 1)
	for columns := 1; columns <= 5; columns++ {
		frame := tones(32, columns)
		measured, first := sensing.Measure(frame), frame.Slice(0, 32, 0, 1).Clone()
		got, err := NewHomotopy(sensing, Options{}).RecoverWithOracle(t.Context(), []*matrix.Dense{measured, measured}, []*matrix.Dense{frame, first})
		if err != nil {
			t.Fatal(err)
		}
		if largestGap(got[0], got[1]) != 0 || largestGap(got[0].Slice(0, 32, 0, 1).Clone(), first) != 0 {
			t.Errorf("%d columns: the recovery depends on more than the first, or does not keep it", columns)
		}
	}
}

func TestRefusals(t *testing.T) {
	sensing := preprocess.RandomSensing(2, 8, 1, 1)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, solver := range solvers(sensing) {
		for _, bad := range []*matrix.Dense{matrix.New(3, 4), matrix.From(2, 1, []float32{1, float32(math.NaN())})} {
			if _, err := solver.Recover(t.Context(), []*matrix.Dense{bad}); err == nil {
				t.Errorf("%s accepts %v", name, bad)
			}
		}
		if _, err := solver.Recover(cancelled, []*matrix.Dense{matrix.New(2, 4)}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s after cancellation: %v", name, err)
		}
	}
}

func BenchmarkFrame(b *testing.B) {
	sensing := preprocess.RandomSensing(32, 128, 1, 1)
	measured := sensing.Measure(tones(128, 128))
	for name, solver := range solvers(sensing) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				recoverOne(b, solver, measured)
			}
		})
	}
}
