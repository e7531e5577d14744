package chirpline_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/chirpline/chirpline"
	"github.com/chirpline/chirpline/ingest"
	"github.com/chirpline/chirpline/schema"
	"github.com/chirpline/chirpline/train"
)

// The models in testdata are files of format version 1, which every later release must open.
// To make them again: go test . -run TestStoredModels -update
var update = flag.Bool("update", false, "train the models in testdata again")

const (
	size, rows, cycle = 16, 4, 3 // of both models; blocks of a long input do not end with the cycle

	pictures     = "testdata/pictures"
	spectrograms = "testdata/spectrograms"
)

func TestStoredModelsRecoverWhatTheyDidWhenWritten(t *testing.T) {
	for _, folder := range []string{pictures, spectrograms} {
		measurements, recovered := filepath.Join(folder, "measurements.arrow"), filepath.Join(folder, "recovered.arrow")
		if *update {
			trainFixture(t, folder)
			frame := save(t, "frame.npy", ingest.EncodeMatrix(draw(t, folder, 0)))
			_, err := load(t, folder).MeasureFiles(t.Context(), []string{frame}, measurements, chirpline.MeasureOptions{})
			must(t, err)
			must(t, load(t, folder).RecoverFile(t.Context(), measurements, recovered, chirpline.RecoverOptions{}))
		}
		out := filepath.Join(t.TempDir(), "out.arrow")
		must(t, load(t, folder).RecoverFile(t.Context(), measurements, out, chirpline.RecoverOptions{}))
		mustBeClose(t, folder, read(t, out)[0].Values, read(t, recovered)[0].Values)
	}
}

func trainFixture(t *testing.T, folder string) {
	frames := make(train.Frames, 200)
	for i := range frames {
		frames[i].Frame = draw(t, folder, 1000+i)
	}
	settings, err := train.Settings{
		Size: size, Rows: rows, Sensing: train.Cycled, Cycle: cycle, Spectrogram: folder == spectrograms,
		Layers: 2, Steps: 100, Seed: 1,
	}.Resolve(len(frames))
	must(t, err)
	if folder == spectrograms {
		settings.Seed++ // other sensing matrices than the pictures have
	}
	state, err := train.Start(t.Context(), settings, train.NewSensing(settings), frames, nil)
	must(t, err)
	worker, err := train.NewWorker(state.Job(), 1)
	must(t, err)
	must(t, train.Run(t.Context(), state, train.Local{Worker: worker, Train: frames, Validation: frames[:20]}, train.Options{TrainItems: len(frames)}))
	data, err := schema.MarshalModel(state.Best(), nil)
	must(t, err)
	must(t, os.MkdirAll(folder, 0o777))
	must(t, os.WriteFile(filepath.Join(folder, "model.arrow"), data, 0o666))
}
