// Package config reads the pipeline file.
//
// The types in this file are the one description of that file: the decoder,
// its range checks and the JSON Schema all read their tags. `json` names the
// key, `doc` explains it, `oneof` lists its values, `min`, `max`, `above` and
// `below` bound a number, and `path` marks a file name to be made absolute.
//
// A key that is left out stays zero, so that the package that does the work
// can choose a default to suit the source.
package config

// Pipeline is a checked pipeline file. Its paths are absolute.
type Pipeline struct {
	Output     string     `json:"output" path:"true" doc:"Folder for results and the cache."`
	Seed       uint64     `json:"seed" doc:"Source of every random choice."`
	Schedule   string     `json:"schedule,omitempty" doc:"Cron expression read by 'chirpline schedule', such as \"0 2 * * *\" or \"@daily\"."`
	TimeZone   string     `json:"timezone,omitempty" doc:"IANA time zone of the schedule, such as Europe/Paris."`
	Ingest     *Ingest    `json:"ingest,omitempty" doc:"Sources of the recovery job, which runs only if this is given."`
	Preprocess Preprocess `json:"preprocess,omitzero" doc:"How items become frames."`
	Measure    Measure    `json:"measure,omitzero" doc:"How frames are sampled."`
	Train      Train      `json:"train,omitzero" doc:"The network and its training."`
	Evaluate   Evaluate   `json:"evaluate,omitzero" doc:"How recovery is scored."`
	Featurex   *Featurex  `json:"featurex,omitempty" doc:"The feature extraction job, which runs only if this is given."`
	Cluster    Cluster    `json:"cluster,omitzero" doc:"Patience with workers. These never change a result."`

	file   string
	places map[string]place
}

// Ingest names the data of the recovery job.
type Ingest struct {
	Train Source `json:"train" required:"true" doc:"Images, frames or recordings to train on."`
	Test  Sets   `json:"test,omitempty" doc:"Named sets, scored beside the validation split."`
}

// Source is where items come from. In the file it is a mapping, or just its
// location.
type Source struct {
	Location string  `json:"source" required:"true" path:"source" doc:"A folder, an archive, a file, an HTTP(S) URL or builtin:NAME."`
	Checksum string  `json:"checksum,omitempty" doc:"Digest of the URL's content, as sha256:HEX or md5:HEX."`
	Count    int     `json:"count,omitempty" min:"1" max:"10000000" doc:"Number of items that a built-in source generates."`
	Rate     float64 `json:"rate,omitempty" above:"0" max:"10000000" doc:"Samples a second of signals whose files do not say (.npy, CSV)."`
	Labels   string  `json:"labels,omitempty" path:"true" doc:"CSV of file names and labels, instead of a subfolder per class."`
	Kind     string  `json:"kind,omitempty" oneof:"images spectrograms" doc:"What the frames are, where the files do not say (.npy, Arrow, Parquet)."`
}

// Sets are test sets in the order of the file. A lone source is the set "test".
type Sets []Set

// Set is a named test set.
type Set struct {
	Name   string `json:"name"`
	Source Source `json:"source"`
}

// Preprocess says how items become frames.
type Preprocess struct {
	Size       int     `json:"size,omitempty" min:"2" max:"1024" doc:"Rows and columns of a frame."`
	Validation float64 `json:"validation,omitempty" above:"0" below:"1" doc:"Share of the training items held out for validation."`
}

// Measure says how the columns of a frame are sampled.
type Measure struct {
	Rows    int      `json:"rows,omitempty" min:"1" max:"1024" doc:"Measurements a column."`
	Sensing string   `json:"sensing,omitempty" oneof:"fixed cycled learned" doc:"One ±1 matrix, a repeating set of them, or a set trained with the network."`
	Cycle   int      `json:"cycle,omitempty" min:"1" max:"64" doc:"Matrices in the repeating set."`
	Matrix  string   `json:"matrix,omitempty" path:"true" doc:"File with your own sensing matrix."`
	Noise   *float64 `json:"noise,omitempty" min:"-20" max:"200" doc:"SNR in dB of noise added to measurements, in training and evaluation."`
}

// Train describes the network and its training.
type Train struct {
	Recipe        string  `json:"recipe,omitempty" oneof:"tuned paper" doc:"Chirpline's training recipe, or the paper's."`
	Parameters    string  `json:"parameters,omitempty" oneof:"free tied" doc:"Free weights, or weights tied to SISTA's parameters."`
	Layers        int     `json:"layers,omitempty" min:"1" max:"64" doc:"Unfolded iterations."`
	Batch         int     `json:"batch,omitempty" min:"1" max:"65536" doc:"Frames a step."`
	Steps         int     `json:"steps,omitempty" min:"1" max:"100000000" doc:"Length of training in steps."`
	Epochs        int     `json:"epochs,omitempty" min:"1" max:"1000000" doc:"Length of training in passes over the data."`
	LearningRate  float64 `json:"learning_rate,omitempty" above:"0" doc:"Peak step size of the optimizer."`
	ValidateEvery int     `json:"validate_every,omitempty" min:"1" max:"100000000" doc:"Steps between validations."`
	Patience      int     `json:"patience,omitempty" min:"1" max:"100000000" doc:"Validations without gain before training stops early."`
	Bidirectional *bool   `json:"bidirectional,omitempty" doc:"Also run backwards in time."`
	NonNegative   *bool   `json:"nonnegative,omitempty" doc:"Use the non-negative network, made for spectrograms."`
	Augment       *bool   `json:"augment,omitempty" doc:"Vary the training frames at random."`
	Start         string  `json:"start,omitempty" oneof:"fresh last" doc:"Start afresh, or from the last good run's model."`
}

// StartLast is the value of Train.Start that continues from the last model.
const StartLast = "last"

// Evaluate says how recovery is scored.
type Evaluate struct {
	Methods []string `json:"methods,omitempty" oneof:"sista-rnn homotopy sista linear nonnegative-l1 homotopy-oracle" doc:"Methods to score."`
	Limit   int      `json:"limit,omitempty" min:"1" doc:"Most items of each set that the slow methods get."`
	Floor   *Floor   `json:"floor,omitempty" doc:"A run that scores below this does not replace 'latest'."`
}

// Floor is the least acceptable mean score of the trained network on one set.
type Floor struct {
	Metric string  `json:"metric" oneof:"psnr_db snr_db ssim" doc:"Column of the metrics table."`
	Set    string  `json:"set" doc:"'validation' or the name of a test set."`
	Min    float64 `json:"min" required:"true" doc:"Least acceptable mean."`
}

// Featurex describes the feature extraction job.
type Featurex struct {
	Train       Source      `json:"train" required:"true" doc:"Labelled recordings to learn dictionaries from."`
	Test        *Source     `json:"test,omitempty" doc:"Labelled recordings to score the classifier on."`
	Method      string      `json:"method,omitempty" oneof:"usage sections" doc:"How shared parts are split off; 'sections' is the paper's Algorithm 1."`
	Windows     int         `json:"windows,omitempty" min:"1" max:"10000000" doc:"Training windows a class."`
	Width       Choices     `json:"width,omitempty" min:"1" max:"1024" doc:"Spectrogram columns a window; from a list, cross-validation picks one."`
	Atoms       Choices     `json:"atoms,omitempty" min:"1" max:"8192" doc:"Atoms a class; from a list, cross-validation picks one."`
	Sparsity    int         `json:"sparsity,omitempty" min:"1" max:"8192" doc:"Most atoms a window uses."`
	Iterations  int         `json:"iterations,omitempty" min:"1" max:"100000" doc:"NN-KSVD iterations."`
	Spectrogram Spectrogram `json:"spectrogram,omitzero" doc:"How recordings become spectrograms."`
}

// Choices is one whole number, or a list to choose from.
type Choices []int

// Spectrogram says how recordings become spectrograms.
type Spectrogram struct {
	Window int `json:"window,omitempty" min:"4" max:"65536" doc:"Samples a column."`
	Hop    int `json:"hop,omitempty" min:"1" max:"65536" doc:"Samples between columns."`
}

// Cluster bounds the coordinator's patience with workers.
type Cluster struct {
	Wait     Duration `json:"wait,omitempty" doc:"How long a run waits with no worker before it fails."`
	Timeout  Duration `json:"timeout,omitempty" doc:"How long a worker may be silent before its share goes to others."`
	Attempts int      `json:"attempts,omitempty" min:"1" max:"100" doc:"Failures of one task that end the run."`
}
