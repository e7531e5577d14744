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
	Floor      *Floor     `json:"floor,omitempty" doc:"A run that scores below this does not replace 'latest'."`
	Cluster    Cluster    `json:"cluster,omitzero" doc:"How the run deals with workers, which never changes a result."`

	file   string
	places map[string]place
}

// Ingest names the data of the recovery job.
type Ingest struct {
	Train      Source   `json:"train" required:"true" doc:"Images, frames or recordings to train on."`
	Test       Sets     `json:"test,omitempty" doc:"Named sets, scored beside the validation split."`
	Unreadable *float64 `json:"unreadable,omitempty" min:"0" max:"1" doc:"Greatest share of a source's files that may be unreadable."`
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
	Validation float64 `json:"validation" min:"0" below:"1" doc:"Share of the training items held out for validation."`
	Hop        int     `json:"hop,omitempty" min:"1" max:"65536" doc:"Samples between the spectrogram columns of a recording."`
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
	Layers        int     `json:"layers,omitempty" min:"1" max:"64" doc:"Unfolded iterations, in all passes together."`
	Passes        int     `json:"passes,omitempty" min:"1" max:"64" doc:"Passes over time, alternating in direction."`
	Batch         int     `json:"batch,omitempty" min:"1" max:"65536" doc:"Frames a step."`
	Steps         int     `json:"steps,omitempty" min:"1" max:"100000000" doc:"Length of training in steps."`
	Epochs        int     `json:"epochs,omitempty" min:"1" max:"1000000" doc:"Length of training in passes over the data."`
	LearningRate  float64 `json:"learning_rate,omitempty" above:"0" doc:"Peak step size of the optimizer."`
	ValidateEvery int     `json:"validate_every,omitempty" min:"1" max:"100000000" doc:"Steps between validations."`
	Patience      int     `json:"patience,omitempty" min:"-1" max:"100000000" doc:"Validations without gain before training stops early; -1 for never."`
	Bidirectional *bool   `json:"bidirectional,omitempty" doc:"Also run backwards in time."`
	NonNegative   *bool   `json:"non_negative,omitempty" doc:"Use the non-negative network, made for spectrograms."`
	Augment       *bool   `json:"augment,omitempty" doc:"Vary the training frames at random."`
	From          string  `json:"from,omitempty" path:"model" doc:"Model to start from: 'last' for the last good run's, or a model file."`
}

// FromLast is the value of Train.From that stands for the last good run's model.
const FromLast = "last"

// Evaluate says how recovery is scored.
type Evaluate struct {
	Methods []string `json:"methods,omitempty" oneof:"sista-rnn homotopy sista linear nonnegative-l1 homotopy-oracle" doc:"Methods to score."`
	Limit   int      `json:"limit,omitempty" min:"1" doc:"Most items of each set that the slow methods get."`
}

// Floor is the least acceptable value of one of a run's scores.
type Floor struct {
	Score string  `json:"score" required:"true" doc:"A score as 'chirpline runs' names it, such as validation.psnr_db."`
	Min   float64 `json:"min" required:"true" doc:"Least acceptable value."`
}

// Featurex describes the feature extraction job.
type Featurex struct {
	Train       Source      `json:"train" required:"true" doc:"Labelled recordings to learn dictionaries from."`
	Test        *Source     `json:"test,omitempty" doc:"Labelled recordings to score the classifier on."`
	Method      string      `json:"method,omitempty" oneof:"usage sections" doc:"How shared parts are split off; 'sections' is the paper's Algorithm 1."`
	Classifier  string      `json:"classifier,omitempty" oneof:"logistic least-error" doc:"Logistic regression on the features, or the paper's least reconstruction error."`
	Windows     int         `json:"windows,omitempty" min:"1" max:"1000000" doc:"Training windows a class."`
	Width       Choices     `json:"width,omitempty" min:"1" max:"1024" doc:"Spectrogram columns a window; from a list, cross-validation picks one."`
	Atoms       Choices     `json:"atoms,omitempty" min:"1" max:"8192" doc:"Atoms a class; from a list, cross-validation picks one."`
	Sparsity    int         `json:"sparsity,omitempty" min:"1" max:"128" doc:"Most atoms a window uses."`
	Iterations  int         `json:"iterations,omitempty" min:"1" max:"100000" doc:"NN-KSVD iterations."`
	Section     int         `json:"section,omitempty" min:"1" max:"65536" doc:"Rows in a section, the s of the 'sections' method."`
	Threshold   float64     `json:"threshold,omitempty" above:"0" max:"1" doc:"Cosine at which sections match, the T of the 'sections' method."`
	Signals     int         `json:"signals,omitempty" min:"1" max:"1000000" doc:"Training signals a class of builtin:chirps."`
	Spectrogram Spectrogram `json:"spectrogram,omitzero" doc:"How recordings become spectrograms."`
}

// Choices is one whole number, or a list to choose from.
type Choices []int

// Spectrogram says how recordings become spectrograms.
type Spectrogram struct {
	Rate      int    `json:"rate,omitempty" min:"1" max:"10000000" doc:"Samples a second that recordings are resampled to."`
	Window    int    `json:"window,omitempty" min:"4" max:"65536" doc:"Samples a column."`
	Hop       int    `json:"hop,omitempty" min:"1" max:"65536" doc:"Samples between columns."`
	Frequency string `json:"frequency,omitempty" oneof:"linear mel" doc:"Spacing of the rows."`
	Bands     int    `json:"bands,omitempty" min:"1" max:"1024" doc:"Number of mel bands."`
	Scale     string `json:"scale,omitempty" oneof:"power log" doc:"Power as it is, or log-compressed."`
}

// Cluster says how a run deals with workers.
type Cluster struct {
	Wait Duration `json:"wait,omitempty" doc:"How long a run waits with no worker before it fails."`
}
