package featurejob

import (
	"context"
	"fmt"
	"slices"

	"github.com/chirpline/chirpline/featurex"
	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/schema"
	"github.com/chirpline/chirpline/stages/cluster"
	"github.com/chirpline/chirpline/stages/engine"
	"github.com/chirpline/chirpline/stages/store"
)

// featuresBatch recordings repay what a task spends on preparing the dictionary.
const featuresBatch = 128

func featuresOfBatch(ctx context.Context, env cluster.Env, batch engine.Batch[store.Hash, engine.Matrix]) ([]engine.Output, error) {
	d, err := read(ctx, env, batch.Settings, schema.UnmarshalDictionary)
	if err != nil {
		return nil, err
	}
	extractor, err := featurex.NewExtractor(ctx, d, env.Threads)
	if err != nil {
		return nil, err
	}
	outputs := make([]engine.Output, len(batch.Values))
	for i, stored := range batch.Values {
		spectrogram, err := engine.ReadMatrix(ctx, env, stored)
		if err != nil {
			return nil, err
		}
		f, err := extractor.FeaturesOf(ctx, spectrogram)
		if err != nil {
			return nil, err
		}
		values := slices.Concat(f.Shares, f.Activations, f.Errors)
		outputs[i].Matrices = []*matrix.Dense{matrix.From(1, len(values), values)}
	}
	return outputs, nil
}

// features returns the features of spectrograms under d, which is stored as the given object.
// Only those not seen with that dictionary before go to workers.
func (j *job) features(ctx context.Context, d *featurex.Dictionary, object store.Hash, spectrograms []engine.Matrix) ([]featurex.Features, error) {
	index, err := j.Index(engine.Transform{Stage: Stage, Kind: stepFeatures, Version: featuresVersion, Settings: object, Inputs: []store.Hash{object}})
	if err != nil {
		return nil, err
	}
	queue := index.Queue(ctx, featuresBatch, "recordings")
	for i := 0; i < len(spectrograms) && err == nil; i++ {
		s := spectrograms[i]
		err = queue.Add(engine.Item{Key: s.Digest, Value: s, Packs: []store.Hash{s.Pack}})
	}
	if err := queue.Wait(err); err != nil {
		return nil, err
	}
	parts, atoms := len(d.Parts()), d.LearnedAtoms()
	features := make([]featurex.Features, len(spectrograms))
	for i, s := range spectrograms {
		result, err := index.Get(s.Digest)
		if err != nil {
			return nil, err
		}
		m, err := j.Matrix(result.Matrices[0])
		if err != nil {
			return nil, err
		}
		features[i] = featurex.Features{Shares: m.Data[:parts], Activations: m.Data[parts:][:atoms], Errors: m.Data[parts+atoms:]}
	}
	return features, nil
}

// featuresWith is features for a dictionary that is not stored yet.
func (j *job) featuresWith(ctx context.Context, d *featurex.Dictionary, spectrograms []engine.Matrix) ([]featurex.Features, error) {
	data, err := schema.MarshalDictionary(d)
	if err != nil {
		return nil, err
	}
	object, err := j.Put(data)
	if err != nil {
		return nil, err
	}
	return j.features(ctx, d, object, spectrograms)
}

// classify codes every recording, fits the classifier, and writes the dictionary and the features.
func (j *job) classify(ctx context.Context) error {
	return j.Stage(ctx, stepFeatures, j.reads("classifier"), func(ctx context.Context) error {
		d, err := read(ctx, j.Env(), j.split, schema.UnmarshalDictionary)
		if err != nil {
			return err
		}
		var spectrograms []engine.Matrix
		for _, r := range slices.Concat(j.train, j.test) {
			spectrograms = append(spectrograms, r.spectrogram)
		}
		features, err := j.features(ctx, d, j.split, spectrograms)
		if err != nil {
			return err
		}
		byDigest := map[store.Hash]featurex.Features{}
		for i, s := range spectrograms {
			byDigest[s.Digest] = features[i]
		}
		object, err := j.fitClassifier(ctx, d, byDigest)
		if err != nil || j.DryRun {
			return err
		}
		if d, err = read(ctx, j.Env(), object, schema.UnmarshalDictionary); err != nil {
			return err
		}
		if err := j.Link("dictionary.arrow", object); err != nil {
			return err
		}
		return j.writeFeatures(d, byDigest)
	})
}

func (j *job) fitClassifier(ctx context.Context, d *featurex.Dictionary, features map[store.Hash]featurex.Features) (store.Hash, error) {
	members, examples := make([][]store.Hash, len(d.Classes)), make([][]featurex.Features, len(d.Classes))
	for class, spectrograms := range j.corpus.Recordings {
		members[class] = digests(spectrograms)
		for _, digest := range members[class] {
			examples[class] = append(examples[class], features[digest])
		}
	}
	task := engine.Task{Stage: Stage, Kind: stepClassifier, Version: classifierVersion, Identity: []any{j.split, featuresVersion, members}}
	return j.Cached(ctx, task, func(ctx context.Context) (data []byte, err error) {
		if d.Classifier, err = featurex.FitClassifier(ctx, j.settings.Classifier, examples); err != nil {
			return nil, err
		}
		return schema.MarshalDictionary(d)
	})
}

func (j *job) writeFeatures(d *featurex.Dictionary, features map[store.Hash]featurex.Features) error {
	var rows []schema.FeatureRow
	add := func(set string, recordings []recording) (c featurex.Confusion) {
		var labels, predictions []string
		for _, r := range recordings {
			f := features[r.spectrogram.Digest]
			predicted := d.Predict(f)
			labels, predictions = append(labels, r.label), append(predictions, predicted)
			rows = append(rows, schema.FeatureRow{
				Run: j.ID, Set: set, Item: r.name, Label: r.label, Predicted: predicted, Shares: f.Shares, Activations: f.Activations,
			})
		}
		return featurex.Confuse(labels, predictions)
	}
	training, test := add("train", j.train), add("test", j.test)
	if d.Method == featurex.Sections {
		j.Resolved("featurex", section{"section": d.Section, "threshold": d.Threshold})
	}
	j.Score("featurex.train_accuracy", training.Accuracy())
	if len(test.Classes) > 0 {
		j.Score("featurex.accuracy", test.Accuracy())
		j.printConfusion(test)
	} else {
		j.Print(fmt.Sprintf("Classes: %d. Accuracy on the training recordings: %.1f%%; a labelled featurex.test would give a fair figure.\n",
			len(d.Classes), 100*training.Accuracy()))
	}
	return engine.WriteTable(j.Engine, schema.Features, slices.Values(rows))
}

func (j *job) printConfusion(c featurex.Confusion) {
	const widest = 16 // classes that fit a terminal; the report shows any number
	title := fmt.Sprintf("Accuracy on the test recordings: %.1f%%", 100*c.Accuracy())
	if len(c.Classes) > widest {
		j.Print(title + "\n")
		return
	}
	rows := []string{"true \\ predicted"}
	for truth, class := range c.Classes {
		row := shown(class)
		rows[0] += "\t" + row
		for _, count := range c.Counts[truth] {
			row += fmt.Sprint("\t", count)
		}
		rows = append(rows, row)
	}
	j.printTable(title, rows)
}

// shown keeps a class's name short and from acting on the terminal.
func shown(class string) string {
	if class == "" {
		return "(silent)"
	}
	quoted := fmt.Sprintf("%.16q", class)
	return quoted[1 : len(quoted)-1]
}
