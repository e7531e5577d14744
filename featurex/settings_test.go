package featurex

import (
	"errors"
	"slices"
	"testing"
)

func TestSpectrogramDefaultsSuitTheSource(t *testing.T) {
	mostly := func(usual, odd float64) []float64 { return append(slices.Repeat([]float64{usual}, 99), odd) }
	for name, c := range map[string]struct {
		source Survey
		want   SpectrogramSettings
	}{
		"chirps":       {Survey{Chirps: true}, SpectrogramSettings{1, 128, 3, Linear, 0, Power}},
		"mixed rates":  {Survey{Rates: []float64{44100, 8000}}, SpectrogramSettings{8000, 256, 80, Mel, 40, Log}},
		"one odd file": {Survey{Rates: mostly(16000, 8000)}, SpectrogramSettings{16000, 512, 160, Mel, 40, Log}},
		"ultrasound":   {Survey{Rates: []float64{256000}}, SpectrogramSettings{256000, 2048, 480, Mel, 40, Log}},
		"a sensor":     {Survey{Rates: []float64{360}}, SpectrogramSettings{360, 64, 20, Linear, 0, Log}},
	} {
		if got, _, err := (Settings{}).Resolve(c.source); err != nil || got.Spectrogram != c.want {
			t.Errorf("%s: %+v, %v; want %+v", name, got.Spectrogram, err, c.want)
		}
	}
}

func TestImpossibleSettingsAreRefusedByKey(t *testing.T) {
	for key, s := range map[string]Settings{
		"sparsity":          {Sparsity: 9, Atoms: []int{64, 8}},
		"method":            {Method: Unmodified},
		"threshold":         {Threshold: 1.5},
		"section":           {Section: 41},
		"width":             {Width: []int{1000}},
		"atoms":             {Atoms: []int{1000}},
		"spectrogram":       {Spectrogram: SpectrogramSettings{Window: 16, Bands: 40}},
		"spectrogram.bands": {Spectrogram: SpectrogramSettings{Frequency: Linear, Bands: 40}},
	} {
		_, _, err := s.Resolve(Survey{Classes: 10, Rates: []float64{8000}})
		if mistake, ok := errors.AsType[*SettingError](err); !ok || mistake.Key != key {
			t.Errorf("%s: got %v", key, err)
		}
	}
}
