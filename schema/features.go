package schema

import (
	"encoding/json"
	"fmt"

	"github.com/chirpline/chirpline/featurex"
	"github.com/chirpline/chirpline/matrix"
)

// Features and Routing stand in a run's folder as NAME.arrow and NAME.parquet.
// Recordings and Moments are what the features command writes.
var (
	Features   = Table[FeatureRow]{Name: "features", Version: 1}
	Routing    = Table[RoutingRow]{Name: "routing", Version: 1}
	Recordings = Table[RecordingRow]{Name: "recordings", Version: 1}
	Moments    = Table[MomentRow]{Name: "moments", Version: 1}
	figures    = Table[figureRow]{Name: "figures", Version: 1}
)

// DictionaryMeta returns the metadata that explains the lists in a table of features: "parts" is
// the name of each share, and "atoms" how many of the activations belong to each class.
func DictionaryMeta(d *featurex.Dictionary) Meta {
	atoms := make([]int, len(d.Learned))
	for class, learned := range d.Learned {
		atoms[class] = learned.Rows
	}
	parts, _ := json.Marshal(d.Parts()) // lists of strings and numbers cannot fail
	counts, _ := json.Marshal(atoms)
	return Meta{"parts": string(parts), "atoms": string(counts)}
}

// FeatureRow describes one recording of a run.
type FeatureRow struct {
	Run         string    `arrow:"run"`
	Set         string    `arrow:"set"` // "train" or "test"
	Item        string    `arrow:"item"`
	Label       string    `arrow:"label"`     // empty if the recording has none
	Predicted   string    `arrow:"predicted"` // empty for silence
	Shares      []float32 `arrow:"shares"`
	Activations []float32 `arrow:"activations"`
}

// RecordingRow describes a recording that a saved dictionary was applied to.
type RecordingRow struct {
	Item        string    `arrow:"item"`
	Predicted   string    `arrow:"predicted"`
	Shares      []float32 `arrow:"shares"`
	Activations []float32 `arrow:"activations"`
}

// MomentRow is a featurex.Moment of a recording.
type MomentRow struct {
	Item        string    `arrow:"item"`
	Start       float64   `arrow:"start_s"`
	End         float64   `arrow:"end_s"`
	Level       float64   `arrow:"level_db"`
	Predicted   string    `arrow:"predicted"`
	Shares      []float32 `arrow:"shares"`
	Activations []float32 `arrow:"activations"`
}

// RoutingRow is the share of a true component that went to one dictionary.
type RoutingRow struct {
	Run        string  `arrow:"run"`
	Experiment string  `arrow:"experiment"` // its classes, such as "x,y"
	Method     string  `arrow:"method"`
	Component  string  `arrow:"component"`
	Dictionary string  `arrow:"dictionary"` // a class, or "common"
	Share      float64 `arrow:"share"`
	Correct    bool    `arrow:"correct"`
	Error      float64 `arrow:"error"` // of the whole reconstruction, by this method in this experiment
}

// ReadRouting reads a run's routing table.
func ReadRouting(path string) ([]RoutingRow, error) {
	rows, _, err := Routing.ReadFile(path)
	return rows, err
}

// The group of the figures that show one recording of each class, and the name of the figure that
// shows what a group's partial reconstructions were made from.
const (
	ExamplesGroup = "examples"
	SignalFigure  = "signal"
)

// Figure is a spectrogram for the report.
type Figure struct {
	Group         string        // ExamplesGroup, an experiment or a recording
	Method        string        // that made a partial reconstruction; empty for a signal
	Name          string        // a class, the common part, or SignalFigure
	Values        *matrix.Dense // frequency × time, the lowest frequency first
	ColumnSeconds float64
	RowHertz      []float64
	Scale         string // featurex.Power or featurex.Log
}

type figureRow struct {
	Group         string    `arrow:"group"`
	Method        string    `arrow:"method"`
	Name          string    `arrow:"name"`
	Values        []float32 `arrow:"values"` // row by row
	ColumnSeconds float64   `arrow:"column_s"`
	RowHertz      []float64 `arrow:"row_hz"`
	Scale         string    `arrow:"scale"`
}

// MarshalFigures returns the contents of figures.arrow.
func MarshalFigures(all []Figure) ([]byte, error) {
	rows := make([]figureRow, len(all))
	for i, f := range all {
		rows[i] = figureRow{f.Group, f.Method, f.Name, f.Values.Clone().Data, f.ColumnSeconds, f.RowHertz, f.Scale}
	}
	return figures.Marshal(nil, rows...)
}

// ReadFigures reads the figures.arrow at path.
func ReadFigures(path string) ([]Figure, error) {
	rows, _, err := figures.ReadFile(path)
	all := make([]Figure, len(rows))
	for i, r := range rows {
		height := len(r.RowHertz)
		if height == 0 || len(r.Values)%height != 0 {
			return nil, fmt.Errorf("%s: %w", path, ErrDamaged)
		}
		all[i] = Figure{r.Group, r.Method, r.Name, matrix.From(height, len(r.Values)/height, r.Values), r.ColumnSeconds, r.RowHertz, r.Scale}
	}
	return all, err
}
