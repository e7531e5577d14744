package config

import (
	"github.com/chirpline/chirpline/featurex"
	"github.com/chirpline/chirpline/train"
)

// TrainSettings gathers the keys that training reads. Whether the frames are
// spectrograms is for the caller to say, once it has seen them.
func (p *Pipeline) TrainSettings() train.Settings {
	t := p.Train
	return train.Settings{
		Size: p.Preprocess.Size, Seed: p.Seed,
		Sensing: p.Measure.Sensing, Rows: p.Measure.Rows, Cycle: p.Measure.Cycle, Noise: p.Measure.Noise,
		Recipe: t.Recipe, Parameters: t.Parameters, Layers: t.Layers, Passes: t.Passes,
		Bidirectional: t.Bidirectional, NonNegative: t.NonNegative, Augment: t.Augment,
		Batch: t.Batch, Steps: t.Steps, Epochs: t.Epochs, LearningRate: t.LearningRate,
		ValidateEvery: t.ValidateEvery, Patience: t.Patience,
	}
}

// FeaturexSettings gathers the keys that feature extraction reads. The pipeline
// must have that section.
func (p *Pipeline) FeaturexSettings() featurex.Settings {
	f := p.Featurex
	return featurex.Settings{
		Method: f.Method, Classifier: f.Classifier, Windows: f.Windows, Width: f.Width, Atoms: f.Atoms,
		Sparsity: f.Sparsity, Iterations: f.Iterations, Section: f.Section, Threshold: f.Threshold,
		Signals: f.Signals, Spectrogram: featurex.SpectrogramSettings(f.Spectrogram), Seed: p.Seed,
	}
}
