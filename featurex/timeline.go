package featurex

import (
	"context"
	"math"
	"slices"
)

// Moment is a short stretch of a recording. Consecutive moments tile it.
type Moment struct {
	Start, End float64 // seconds
	// Level is the stretch's highest power in decibels, relative to the recording's.
	Level float64
	// Activations is each learned atom's mean weight in the windows centred within the stretch.
	Activations []float32
	// Shares is as in Features.
	Shares []float32
	// Predicted is the class of the sound around the stretch, or empty in silence and background.
	Predicted string
}

const (
	// contextMoments either side of a moment take part in its prediction, because the classifier
	// has learned from whole recordings.
	contextMoments = 2
	// background is the power, relative to the peak nearby, up to which a moment gets no class.
	background  = 1e-3
	lowestLevel = -200
)

// Timeline passes a recording's moments, each half a window long, to emit in order.
func (e *Extractor) Timeline(ctx context.Context, r Recording, emit func(Moment) error) error {
	s, err := e.Analysis.scan(ctx, r)
	if err != nil {
		return err
	}
	line := timeline{Extractor: e, scan: s, peak: slices.Max(s.peaks), step: (e.Width + 1) / 2, emit: emit}
	if err := e.tallyWindows(ctx, s.columns, 1, line.next); err != nil {
		return err
	}
	return line.release(line.dropped + len(line.recent))
}

// timeline gathers windows into moments, and holds a moment back until its context is known.
type timeline struct {
	*Extractor
	scan
	peak    float32
	step    int // windows a moment
	emit    func(Moment) error
	windows int
	recent  []*tally // the moments from number dropped on
	dropped int
	emitted int
}

func (l *timeline) next() (*tally, error) {
	var err error
	if l.windows%l.step == 0 {
		err = l.release(l.windows/l.step - contextMoments)
		l.recent = append(l.recent, l.newTally())
	}
	l.windows++
	return l.recent[len(l.recent)-1], err
}

// release emits the moments before number end.
func (l *timeline) release(end int) error {
	for ; l.emitted < end; l.emitted++ {
		if l.emitted-l.dropped > contextMoments {
			l.recent, l.dropped = l.recent[1:], l.dropped+1
		}
		if m := l.moment(l.emitted); m.End > m.Start {
			if err := l.emit(m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *timeline) moment(i int) Moment {
	// Window w ends with column w, so its middle is half a width earlier.
	first := float64(i*l.step) - float64(l.Width-1)/2
	m := Moment{
		Start: max(0, l.Analysis.centre(first-0.5)), End: min(l.seconds, l.Analysis.centre(first+float64(l.step)-0.5)),
		Level: lowestLevel,
	}
	if l.emitted == l.dropped+len(l.recent)-1 {
		m.End = l.seconds
	}
	from := min(max(int(math.Ceil(first)), 0), len(l.peaks)-1)
	peak := slices.Max(l.peaks[from:min(from+l.step, len(l.peaks))])
	if peak > 0 {
		m.Level = max(lowestLevel, 10*math.Log10(float64(peak)/float64(l.peak)))
	}
	own, around := l.recent[i-l.dropped], l.newTally()
	m.Activations, m.Shares = divided(own.weights, float64(l.step)), shares(own.parts)
	if peak > background*l.references[from] {
		for _, t := range l.recent[:min(len(l.recent), i-l.dropped+contextMoments+1)] {
			around.add(t)
		}
		m.Predicted = l.Predict(around.features())
	}
	return m
}
